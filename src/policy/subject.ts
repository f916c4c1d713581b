import { isAbsolute, resolve, sep } from "node:path";
import type { Action, Location } from "./action";
import { type RelativePath, relativePath } from "./glob";
import { relativeTo, type Scope } from "./scope";
import { allCommands, type SimpleCommand } from "./shell/line";
import { nameOf } from "./shell/match";

/** A location as a path rule sees it: relative to a folder that holds it. */
export interface Place extends RelativePath {
  folder: string;
}

/** An action in the forms that rules compare, worked out once for all the rules. */
export interface Subject {
  action: Action;
  tool?: string;
  ignoreCase: boolean;
  /** Every command in the line, by its program's file name. */
  programs: Map<string, SimpleCommand[]>;
  /** Null for a URL that cannot be read. */
  hosts: (string | null)[];
  /** For allow rules: where each location really leads, inside the workspace. */
  targets: Place[][];
  /** Every name that the locations go by, for ask and deny rules. */
  places: Place[];
  /** The same for what the action reaches besides. */
  reached: Place[];
}

const URL_IN_WORD = /\b(?:https?|ftp|wss?|ssh|git):\/\/\S+/i;

// These run for every request, and plain loops are several times faster than flatMap.
export function subjectOf(action: Action, scope: Scope): Subject {
  const ignoreCase = scope.workspace.some((folder) => folder.ignoresCase);
  const programs = new Map<string, SimpleCommand[]>();
  const hosts = action.url === undefined ? [] : [hostOf(action.url)];
  for (const command of action.line ? allCommands(action.line.commands) : []) {
    const name = nameOf(command.words[0] ?? "", ignoreCase);
    programs.set(name, [...(programs.get(name) ?? []), command]);
    for (const word of command.words) {
      const url = word?.includes("://") && URL_IN_WORD.exec(word);
      if (url) hosts.push(hostOf(url[0]));
    }
  }
  const names = (locations: Location[]): Place[] => {
    const places: Place[] = [];
    for (const location of locations) places.push(...namesOf(location, action.cwd, scope));
    return places;
  };
  return {
    action,
    tool: action.tool?.toLowerCase(),
    ignoreCase,
    programs,
    hosts,
    targets: action.locations.map(({ realPath }) => placesOf(realPath ?? "", scope.workspace)),
    places: names(action.locations),
    reached: names(action.reaches ?? []),
  };
}

/** A link called `.env` is guarded by its own name, as well as by its target's. */
export function namesOf({ path, realPath }: Location, cwd: string, { workspace, readable, writable }: Scope): Place[] {
  const written = isDirect({ path, realPath }, cwd) ? (realPath as string) : resolve(cwd, path);
  const folders = [...workspace];
  const ignoresCase = workspace.some((folder) => folder.ignoresCase);
  for (const folder of [...readable, ...writable]) folders.push({ realPath: folder, ignoresCase });
  const places = placesOf(written, folders);
  return realPath === null || realPath === written ? places : [...placesOf(realPath, folders), ...places];
}

/** Whether the name is the real path itself, or its plain end below the working folder. */
export function isDirect({ path, realPath }: Location, cwd: string): boolean {
  return path === realPath || (!isAbsolute(path) && realPath === cwd + sep + path);
}

export function placesOf(path: string, folders: Scope["workspace"]): Place[] {
  const places: Place[] = [];
  for (const { realPath: folder, ignoresCase: ignoreCase } of folders) {
    const relative = relativeTo(folder, path);
    if (relative === undefined) continue;
    const { text, lower } = relativePath(relative, ignoreCase);
    places.push({ folder, text, lower, ignoreCase });
  }
  return places;
}

export function hostOf(url: string): string | null {
  const absolute = url.includes("://") ? url : `https://${url}`;
  // Programs disagree on where the host ends when there is a backslash.
  if (!URL.canParse(absolute) || /^[^/]*\/\/[^/]*\\/.test(absolute)) return null;
  return new URL(absolute).hostname.toLowerCase().replace(/\.$/, "") || null;
}
