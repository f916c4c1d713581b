import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { holds } from "../../policy/scope";
import { isFolder } from "../folders";
import { realPath } from "../real-path";

export interface Repository {
  /** The folders that git writes. */
  folders: string[];
  /** What in them could make git run a program. Some may not exist. */
  guarded: string[];
}

/** The root of the repository that holds the folder. One that holds the home folder is the user's, not the project's. */
export function rootAbove(folder: string, home: string): string | undefined {
  if (holds(folder, home)) return undefined;
  return existsSync(join(folder, ".git"))
    ? folder
    : dirname(folder) === folder
      ? undefined
      : rootAbove(dirname(folder), home);
}

export function repositoryAt(root: string): Repository {
  const dotGit = join(root, ".git");
  const own = realPath(isFolder(dotGit) ? dotGit : (pointer(dotGit, root) ?? dotGit)) ?? dotGit;
  // An agent can write a pointer. It counts only if the other end, which the agent could not write, agrees.
  const isWorktree = !holds(root, own) && realPath(pointer(join(own, "gitdir"), own) ?? own) === dotGit;
  const isSubmodule =
    holds(own.split(`${sep}.git${sep}modules${sep}`)[0] as string, root) && own.includes(`${sep}.git${sep}`);
  if (!existsSync(join(own, "HEAD")) || !(holds(root, own) || isWorktree || isSubmodule))
    return { folders: [], guarded: [] };
  const common = isWorktree ? dirname(dirname(own)) : own;
  const controls = (folder: string): string[] => ["config.worktree", "commondir"].map((name) => join(folder, name));
  const guarded = withModules(common).flatMap((folder) => [
    join(folder, "hooks"),
    join(folder, "config"),
    ...controls(folder),
  ]);
  return { folders: [common, own], guarded: own === dotGit ? guarded : [...guarded, dotGit, ...controls(own)] };
}

/** Those of the files that the repository does not track. If git cannot tell, all of them. */
export function untracked(root: string, files: string[]): string[] {
  try {
    const args = ["-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "-z", "--", ...files];
    const listed = execFileSync("git", args, {
      cwd: root,
      encoding: "utf8",
      stdio: ["ignore", "pipe", "ignore"],
      timeout: 5000,
    });
    const tracked = new Set(listed.split("\0").map((path) => resolve(root, path)));
    return files.filter((file) => !tracked.has(file));
  } catch {
    return files;
  }
}

function pointer(file: string, base: string): string | undefined {
  return isFolder(file) === false
    ? resolve(
        base,
        readFileSync(file, "utf8")
          .replace(/^gitdir:/, "")
          .trim(),
      )
    : undefined;
}

/** A submodule's repository lies under `modules`, by a name that may have slashes. */
function withModules(folder: string): string[] {
  const below = (parent: string): string[] =>
    (isFolder(parent) ? readdirSync(parent, { withFileTypes: true }) : [])
      .filter((entry) => entry.isDirectory())
      .flatMap(({ name }) => (existsSync(join(parent, name, "HEAD")) ? withModules : below)(join(parent, name)));
  return [folder, ...below(join(folder, "modules"))];
}
