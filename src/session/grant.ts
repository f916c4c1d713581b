import { homedir } from "node:os";
import { dirname } from "node:path";
import { type Action, isChange } from "../policy/action";
import { partsOf } from "../policy/decide";
import type { Context } from "../policy/profile";
import { holds, inScope, type Scope } from "../policy/scope";
import { isFolder } from "../workspace/folders";
import { realPath as resolve } from "../workspace/real-path";
import type { Grant } from "./entry";

/** The folder that would bring a refused action into scope. */
export function grantFor(action: Action, { profile, scope }: Context): Grant | undefined {
  for (const { kind, locations } of partsOf(action)) {
    const path = locations.find(({ realPath }) => !inScope(realPath, kind, profile, scope))?.realPath;
    if (path) return grantOf(isChange(kind) ? "writable" : "readable", path, scope);
  }
  return undefined;
}

/** The path's folder, but never one that holds the home or the workspace, or lies in the workspace. */
export function grantOf(key: "readable" | "writable", path: string, scope: Scope): Grant | undefined {
  const folder = isFolder(path) ? path : dirname(path);
  const own = [scope.state, ...scope.workspace.map(({ realPath }) => realPath)];
  const tooWide = [resolve(homedir()) ?? homedir(), ...own].some((inner) => holds(folder, inner));
  return tooWide || own.some((outer) => holds(outer, folder)) ? undefined : { key, value: folder };
}
