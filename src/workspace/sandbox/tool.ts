import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { holds } from "../../policy/scope";
import { realPath } from "../real-path";
import { bubblewrapArguments } from "./bubblewrap";
import type { Mount } from "./mounts";
import { seatbeltArguments } from "./seatbelt";

export interface Tool {
  command: string;
  arguments(mounts: readonly Mount[], temp: string, cwd: string): string[];
}

const proven = new Set<string>();

/** The system's sandbox if it has just been seen to hold. Otherwise why there is none, and how to get one. */
export function findTool(workspace: readonly string[]): Tool | string {
  if (process.platform === "darwin")
    return checked({ command: "/usr/bin/sandbox-exec", arguments: seatbeltArguments }, "");
  if (process.platform !== "linux")
    return "This system has no sandbox that Gatehouse can use. On Windows, open the folder in WSL.";
  const command = findProgram("bwrap", workspace);
  if (!command) return "bubblewrap is not installed. On Debian or Ubuntu: sudo apt-get install bubblewrap";
  return checked(
    { command, arguments: bubblewrapArguments },
    " It needs unprivileged user namespaces, which AppArmor or a container may forbid.",
  );
}

/** Whether an agent can start a sandbox of its own inside ours. Seatbelt never lets it. */
export function nests({ command }: Tool): boolean {
  const inner = [command, "--ro-bind", "/", "/", "--unshare-user", "/bin/sh", "-c", ":"];
  return (
    process.platform === "linux" &&
    spawnSync(command, [...bubblewrapArguments([], "/", "/"), ...inner], { stdio: "ignore", timeout: 10_000 })
      .status === 0
  );
}

/** A program on PATH, but none that an agent could have written. */
export function findProgram(name: string, workspace: readonly string[]): string | undefined {
  return which
    .sync(name, { all: true, nothrow: true })
    ?.find((path) => !workspace.some((folder) => holds(folder, realPath(path) ?? path)));
}

/** A write inside must land, and a write outside must not. */
function checked(tool: Tool, hint: string): Tool | string {
  if (proven.has(tool.command)) return tool;
  const outside = realPath(mkdtempSync(join(tmpdir(), "gatehouse-check-"))) as string;
  try {
    const inside = join(outside, "inside");
    mkdirSync(inside);
    const args = [
      ...tool.arguments([{ path: inside, access: "write", folder: true }], inside, inside),
      "/bin/sh",
      "-c",
      "echo > mark; echo > ../mark",
    ];
    const { stderr } = spawnSync(tool.command, args, { cwd: inside, encoding: "utf8", timeout: 10_000 });
    if (existsSync(join(outside, "mark"))) return `${tool.command} did not stop a write outside its sandbox.`;
    if (!existsSync(join(inside, "mark")))
      return `${tool.command} does not work here: ${stderr?.trim().split("\n")[0] || "it ran nothing"}.${hint}`;
    proven.add(tool.command);
    return tool;
  } finally {
    rmSync(outside, { recursive: true, force: true });
  }
}
