// The branches for macOS and Windows, run on Linux's real files and processes.
import { once } from "node:events";
import { chmodSync, readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { seatbeltArguments } from "../../src/workspace/sandbox/seatbelt";
import { isAlive, useScratch } from "../support/scratch";

/** Loads a module afresh, as on that system. */
async function loadAs(platform, load) {
  // The libraries stay as they are on this one.
  await load();
  const own = Object.getOwnPropertyDescriptor(process, "platform");
  Object.defineProperty(process, "platform", { value: platform });
  onTestFinished(() => {
    Object.defineProperty(process, "platform", own);
    vi.unstubAllEnvs();
  });
  vi.resetModules();
  return load();
}

describe.runIf(process.platform === "linux")("as on", () => {
  test("macOS, a tree is found through ps and ended, also a child that left the group", async () => {
    const { startTree, endTree } = await loadAs("darwin", () => import("../../src/workspace/process-tree"));
    const child = startTree({
      command: "sh",
      args: ["-c", "setsid sleep 60 & echo $!; wait"],
      cwd: "/",
      env: process.env,
    });
    const pids = [child.pid, Number((await once(child.stdout, "data"))[0])];
    expect(pids.filter(isAlive)).toHaveLength(2);
    await endTree(child);
    await expect.poll(() => pids.filter(isAlive)).toEqual([]);
  });

  test("Windows, a tree is ended through taskkill", async () => {
    const scratch = useScratch({ taskkill: '#!/bin/sh\necho "$@" > "$0.args"\nkill "$2"\n' });
    chmodSync(scratch.path("taskkill"), 0o755);
    const { startTree, endTree } = await loadAs("win32", () => import("../../src/workspace/process-tree"));
    vi.stubEnv("PATH", `${scratch.workspace}:${process.env.PATH}`);
    const child = startTree({ command: "sleep", args: ["60"], cwd: "/", env: process.env });
    await endTree(child);
    await expect.poll(() => isAlive(child.pid)).toBe(false);
    expect(scratch.read("taskkill.args")).toBe(`/pid ${child.pid} /T /F\n`);
  });

  test.each(["darwin", "win32"])("%s, files are confined without /proc", async (platform) => {
    const scratch = useScratch({ "../outside/secret": "x" });
    scratch.link("out", scratch.outside);
    const { readConfined, writeConfined } = await loadAs(platform, () => import("../../src/workspace/confined"));
    writeConfined(scratch.path("new/a.txt"), Buffer.from("a"));
    expect(String(readConfined(scratch.path("new/a.txt")))).toBe("a");
    expect(() => writeConfined(scratch.path("out/a.txt"), Buffer.from("a"))).toThrow("replaced by a link");
    expect(() => readConfined(scratch.path("out/secret"))).toThrow("replaced by a link");
    expect(readdirSync(scratch.outside)).toEqual(["secret"]);
  });

  test("Windows, there is no sandbox, and a line is for a shell that is not parsed", async () => {
    const [{ findTool }, { lineShell }] = await loadAs("win32", () =>
      Promise.all([import("../../src/workspace/sandbox/tool"), import("../../src/workspace/terminal")]),
    );
    expect([findTool([]), lineShell()]).toEqual([expect.stringContaining("WSL"), { shell: true, foreign: true }]);
  });
});

test("a Seatbelt profile takes paths as parameters, and lets the inner place win", () => {
  const odd = '/Users/a/") (allow default) ("';
  const [, profile, ...parameters] = seatbeltArguments([
    { path: odd, access: "write", folder: true },
    { path: `${odd}/.env`, access: "hide", folder: false },
  ]);
  expect([profile.includes(odd), parameters]).toEqual([false, [`-DP0=${odd}`, `-DP1=${odd}/.env`, "--"]]);
  expect(profile).toMatch(
    /\(deny file-write\*\)[^]*\(allow file-write\* \(subpath \(param "P0"[^]*\(deny file-read-data \(subpath \(param "P1"/,
  );
});
