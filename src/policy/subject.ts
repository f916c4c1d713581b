import { resolve } from "node:path";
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

export function subjectOf(action: Action, scope: Scope): Subject {
  const ignoreCase = scope.workspace.some((folder) => folder.ignoresCase);
  const commands = allCommands(action.line?.commands ?? []);
  const programs = new Map<string, SimpleCommand[]>();
  for (const command of commands) {
    const name = nameOf(command.words[0] ?? "", ignoreCase);
    programs.set(name, [...(programs.get(name) ?? []), command]);
  }
  const inLine = commands.flatMap(({ words }) =>
    words.flatMap((word) => /\b(?:https?|ftp|wss?|ssh|git):\/\/\S+/i.exec(word ?? "") ?? []),
  );
  const urls = action.url === undefined ? inLine : [action.url, ...inLine];
  const names = (locations: Location[]): Place[] =>
    locations.flatMap((location) => namesOf(location, action.cwd, scope));
  return {
    action,
    tool: action.tool?.toLowerCase(),
    ignoreCase,
    programs,
    hosts: urls.map(hostOf),
    targets: action.locations.map(({ realPath }) => placesOf(realPath ?? "", scope.workspace)),
    places: names(action.locations),
    reached: names(action.reaches ?? []),
  };
}

/** A link called `.env` is guarded by its own name, as well as by its target's. */
export function namesOf({ path, realPath }: Location, cwd: string, scope: Scope): Place[] {
  const written = path === realPath ? path : resolve(cwd, path);
  const ignoresCase = scope.workspace.some((folder) => folder.ignoresCase);
  const outside = [...scope.readable, ...scope.writable].map((folder) => ({ realPath: folder, ignoresCase }));
  const paths = realPath === null || realPath === written ? [written] : [realPath, written];
  return paths.flatMap((each) => placesOf(each, [...scope.workspace, ...outside]));
}

export function placesOf(path: string, folders: Scope["workspace"]): Place[] {
  return folders.flatMap(({ realPath: folder, ignoresCase }) => {
    const relative = relativeTo(folder, path);
    return relative === undefined ? [] : { folder, ...relativePath(relative, ignoresCase) };
  });
}

export function hostOf(url: string): string | null {
  const absolute = url.includes("://") ? url : `https://${url}`;
  // Programs disagree on where the host ends when there is a backslash.
  if (!URL.canParse(absolute) || /^[^/]*\/\/[^/]*\\/.test(absolute)) return null;
  return new URL(absolute).hostname.toLowerCase().replace(/\.$/, "") || null;
}
