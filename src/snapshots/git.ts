import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { resolve } from "node:path";

/** None of these looks at the working tree, so none runs a filter or a hook, and none writes to `.git`. */
function git(folder: string, ...args: string[]): string {
  const { status, stdout } = spawnSync("git", args, {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: 10_000,
    stdio: ["ignore", "pipe", "ignore"],
    windowsHide: true,
  });
  return status === 0 ? stdout : "";
}

export function headOf(folder: string): string | null {
  return git(folder, "rev-parse", "--verify", "--quiet", "HEAD").trim() || null;
}

/** The blob that a checkout, pull or reset since `from` put at each path. None after a commit, which could hold anything. */
export function checkedOut(folder: string, from: string | null): Map<string, string> {
  const to = from && headOf(folder);
  if (!from || !to || to === from) return new Map();
  const log = git(folder, "reflog", "-n", "200", "--no-show-signature", "--format=%H %gs").split("\n");
  const start = log.findIndex((line) => line.startsWith(from));
  if (start < 0 || log.slice(0, start).some((line) => /^\w+ commit/.test(line))) return new Map();
  const raw = git(folder, "diff-tree", "-r", "-z", "--no-renames", "--relative", from, to);
  return new Map(
    [...raw.matchAll(/:\d+ \d+ \w+ (\w+) \w\0([^\0]*)\0/g)].map(([, blob = "", path = ""]) => [
      resolve(folder, path),
      blob,
    ]),
  );
}

/** Null stands for no file. Git may have given the file Windows line endings. */
export function isBlob(blob: string, content: Buffer | null): boolean {
  if (content === null) return /^0+$/.test(blob);
  const forms = [content, Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1")];
  return forms.some(
    (bytes) =>
      createHash(blob.length === 40 ? "sha1" : "sha256")
        .update(`blob ${bytes.length}\0`)
        .update(bytes)
        .digest("hex") === blob,
  );
}

/** Switching branches makes git and VS Code note things there, none of which runs code. */
export function differOnlyInBranches(before: Buffer, after: Buffer): boolean {
  const rest = (config: Buffer): string =>
    config.toString().replace(/^\[branch "[^"\n]*"\]\r?\n([ \t]*[\w-]+ = [\w./@+-]*\r?\n)*/gm, "");
  return rest(before) === rest(after);
}
