import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { type Action, isChange } from "../policy/action";
import { partsOf } from "../policy/decide";
import type { Context } from "../policy/profile";
import { holds, inScope } from "../policy/scope";
import { realPath as resolve } from "../workspace/real-path";
import type { Grant } from "./entry";

/** The folder that would bring a refused action into scope. Never one that holds the home or the workspace. */
export function grantFor(action: Action, { profile, scope }: Context): Grant | undefined {
  for (const { kind, locations } of partsOf(action)) {
    const path = locations.find(({ realPath }) => !inScope(realPath, kind, profile, scope))?.realPath;
    if (!path) continue;
    const folder = isFolder(path) ? path : dirname(path);
    const own = [scope.state, ...scope.workspace.map(({ realPath }) => realPath)];
    const tooWide = [resolve(homedir()) ?? homedir(), ...own].some((inner) => holds(folder, inner));
    if (tooWide || own.some((outer) => holds(outer, folder))) return undefined;
    return { key: isChange(kind) ? "writable" : "readable", folder };
  }
  return undefined;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
