import { type Dirent, lstatSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Profile } from "../policy/profile";
import { type Folder, holds, type Scope } from "../policy/scope";
import { realPath } from "./real-path";

/** Resolves the folders once, so that swapping one for a link later does not move the scope along. */
export function openFolders(paths: readonly string[]): Folder[] {
  return paths.map((path) => {
    const real = realPath(path);
    if (real === null || !lstatSync(real, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`The workspace folder ${path} is missing, or is not a folder.`);
    }
    return { realPath: real, ignoresCase: ignoresCase(real) };
  });
}

export function scopeOf(
  workspace: readonly Folder[],
  profile: Profile,
  state: string,
  scratch: readonly string[] = [],
): Scope {
  const changeable = [
    ...workspace.map((folder) => folder.realPath),
    ...profile.writable.flatMap((folder) => realFolder(folder) ?? []),
  ];
  // Where an agent can put a link, an entry must not lead elsewhere through it.
  const real = (folders: readonly string[]): string[] =>
    folders.flatMap((folder) => {
      const [written, path] = [resolve(expandHome(folder)), realFolder(folder)];
      return path && changeable.every((outer) => !holds(outer, written) || holds(outer, path)) ? path : [];
    });
  return {
    workspace,
    readable: real(profile.readable),
    writable: real(profile.writable),
    // A link in its place would bring any folder into scope, so only the parent is resolved.
    scratch: scratch.map((folder) => join(realPath(dirname(folder)) ?? dirname(folder), basename(folder))),
    state: realPath(state) ?? state,
  };
}

/** For a folder in the settings, which may start with `~`. */
export function realFolder(folder: string): string | null {
  return realPath(expandHome(folder));
}

function expandHome(folder: string): string {
  return folder.replace(/^~/, homedir);
}

export function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((path) => lstatSync(path, { bigint: true, throwIfNoEntry: false }));
  return a !== undefined && b !== undefined && a.dev === b.dev && a.ino === b.ino;
}

/** Undefined if there is nothing that can be reached. */
export function isFolder(path: string): boolean | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory();
  } catch {
    return undefined;
  }
}

/** None for what is no folder, or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function ignoresCase(folder: string): boolean {
  const name = readdirSync(folder).find((entry) => /[a-z]/i.test(entry));
  const sample = name === undefined ? folder : join(folder, name);
  const swapped = basename(sample).replace(/[a-z]/gi, (c) => (c < "a" ? c.toLowerCase() : c.toUpperCase()));
  return swapped !== basename(sample) && isSameFile(sample, join(dirname(sample), swapped));
}
