import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isChange, type Kind, type Location } from "../policy/action";
import { holds, type Scope } from "../policy/scope";
import { isSameFile } from "./folders";
import { below, isLink, realPath } from "./real-path";

const MAX_PATH_LENGTH = 4096;

/** Every place that the paths could mean. Where programs disagree on what a path means, each meaning is a location. */
export function locate(paths: readonly string[], cwd: string, kind: Kind, scope: Scope): Location[] {
  return [...new Set(paths)].flatMap((path) => {
    const meanings = destinations(path, cwd, kind).map((real) => real && respell(real, scope));
    return [...new Set(meanings)].map((real) => ({ path, realPath: real }));
  });
}

function destinations(path: string, cwd: string, kind: Kind): (string | null)[] {
  const expanded = expand(path);
  if (expanded === null) return [null];
  const absolute = below(cwd, expanded);
  // The kernel follows a link and then `..`; many programs fold `..` away first.
  const readings = absolute.includes("..") ? [absolute, resolve(absolute)] : [absolute];
  const real = readings.map(realPath);
  // A delete, a move or a write by rename changes the link itself, and not what it points to.
  const links = isChange(kind) ? readings.filter((reading, index) => reading !== real[index] && isLink(reading)) : [];
  return [...real, ...links.map(placeOfLink)];
}

function expand(path: string): string | null {
  if (path === "" || path.length > MAX_PATH_LENGTH) return null;
  if (/^~([\\/]|$)/.test(path)) return homedir() + path.slice(1);
  if (/^~[\w.-]+[\\/]/.test(path)) return null;
  if (!/^file:/i.test(path)) return path;
  try {
    return fileURLToPath(path);
  } catch {
    return null;
  }
}

function placeOfLink(link: string): string | null {
  const parent = realPath(dirname(link));
  return parent && join(parent, basename(link));
}

/** Linux keeps the caller's letter case in a real path, even on a disk that ignores it. */
function respell(real: string, scope: Scope): string {
  for (const { realPath: folder, ignoresCase } of scope.workspace) {
    if (!ignoresCase || holds(folder, real) || !holds(folder.toLowerCase(), real.toLowerCase())) continue;
    if (isSameFile(folder, real.slice(0, folder.length))) return folder + real.slice(folder.length);
  }
  return real;
}
