import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

const MAX_LINKS = 40;

/**
 * Where the operating system would take an absolute path, also for a file that does not exist yet and through a
 * dangling link. Null if that cannot be told: a loop of links, a folder that may not be entered, an illegal name.
 */
export function realPath(path: string): string | null {
  try {
    return follow(path, MAX_LINKS);
  } catch {
    return null;
  }
}

function follow(path: string, linksLeft: number): string {
  try {
    // Most words of a command name no file, and an exception costs more than looking first.
    if (existsSync(path) || lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  if (dirname(path) === path || linksLeft === 0) throw new Error(`${path} leads nowhere.`);
  const parent = follow(dirname(path), linksLeft);
  const entry = join(parent, basename(path));
  return isLink(entry) ? follow(below(parent, readlinkSync(entry)), linksLeft - 1) : entry;
}

/** Unlike `resolve`, keeps `..`, whose meaning depends on the links before it. */
export function below(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path;
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch {
    return false;
  }
}

export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR";
}
