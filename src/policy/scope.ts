import { sep } from "node:path";
import { isChange, type Kind } from "./action";
import { globOf, relativePath } from "./glob";
import type { Profile } from "./profile";

export interface Folder {
  realPath: string;
  ignoresCase: boolean;
}

/** A session's folders, all by real path. */
export interface Scope {
  workspace: readonly Folder[];
  readable: readonly string[];
  writable: readonly string[];
  /** The agent's own folders for memory, plans and temporary files. */
  scratch: readonly string[];
  /** Gatehouse's own state. Out of scope even where a workspace folder holds it. */
  state: string;
}

export function inScope(realPath: string | null, kind: Kind, profile: Profile, scope: Scope): boolean {
  if (realPath === null || holds(scope.state, realPath)) return false;
  if (inScratch(realPath, scope) || scope.writable.some((folder) => holds(folder, realPath))) return true;
  if (!isChange(kind)) {
    const inWorkspace = scope.workspace.some((folder) => holds(folder.realPath, realPath));
    return inWorkspace || scope.readable.some((folder) => holds(folder, realPath));
  }
  return scope.workspace.some((folder) => {
    const relative = relativeTo(folder.realPath, realPath);
    if (relative === undefined) return false;
    return profile.paths.every((globs) =>
      globs.some((glob) => globOf(glob).matches(relativePath(relative, folder.ignoresCase))),
    );
  });
}

export function inScratch(realPath: string | null, { scratch, workspace }: Scope): boolean {
  return scratch.some(
    (folder) =>
      realPath !== null &&
      holds(folder, realPath) &&
      !workspace.some((own) => holds(folder, own.realPath) && holds(own.realPath, realPath)),
  );
}

export function holds(folder: string, path: string): boolean {
  const endsThere = path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep);
  return endsThere && path.slice(0, folder.length) === folder;
}

/** The path below the folder, with forward slashes, or undefined if it is not inside. */
export function relativeTo(folder: string, path: string): string | undefined {
  if (!holds(folder, path)) return undefined;
  const below = path.slice(folder.endsWith(sep) ? folder.length : folder.length + 1);
  return sep === "/" ? below : below.replaceAll(sep, "/");
}
