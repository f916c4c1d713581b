import type { Fields } from "../agents/claim";
import { type Action, isChange, type Kind } from "../policy/action";
import { count, shortPath } from "../text/words";
import { type Change, sizeOf } from "./change";
import type { Summary } from "./entry";

export interface Subject {
  agent: string;
  workspace: string;
  action: Action;
  changes: readonly Change[];
  input?: Fields;
  env?: Record<string, string>;
  /** Why the person is asked, where that is not just the policy. */
  why?: string;
  /** Real paths with unsaved text that the agent has not seen. */
  unsaved: readonly string[];
}

/** Diffs past this many are not counted, so that a huge request cannot hold up its own prompt. */
const MAX_SIZED = 20;

/** Says what is wanted from what the gate judged. The agent's own title comes last, and is marked as its words. */
export function summarise({ agent, workspace, action, changes, input = {}, env = {}, why, unsaved }: Subject): Summary {
  const { kind, command, cwd, url, tool, title } = action;
  const short = (path: string): string => shortPath(path, workspace);
  const places = [...new Set(action.locations.map(({ path, realPath }) => realPath ?? path))];
  const describe = (place: string, index: number): string => {
    const sizes = index < MAX_SIZED ? changes.filter(({ realPath }) => realPath === place).map(sizeOf) : [];
    return sizes.length > 0 ? `${short(place)} (${sizes.join("; ")})` : short(place);
  };
  const showsInput = changes.length === 0 && Object.keys(input).length > 0 && (kind !== "execute" || !command);
  const facts: [string, string | undefined][] = [
    ["Command", command],
    ...Object.entries(env).map(([name, value]): [string, string] => ["Variable", `${name}=${value}`]),
    ...(action.writes ?? [])
      .flat()
      .map(({ path, realPath }): [string, string] => ["Writes to", short(realPath ?? path)]),
    ["In folder", command !== undefined && cwd !== workspace ? short(cwd) : undefined],
    ["URL", url],
    ...places.map((place, index): [string, string] => [isChange(kind) ? "File" : "Path", describe(place, index)]),
    ["Input", showsInput ? JSON.stringify(input) : undefined],
    ["Asked because", why],
    ["Tool", tool],
    ["Agent's words", title === command || action.locations.some(({ path }) => path === title) ? undefined : title],
  ];
  return {
    headline: `${agent} wants to ${wish(command !== undefined && kind === "edit" ? "execute" : kind, places.length)}`,
    warnings: [
      ...unsaved.map((path) => `${short(path)} has unsaved text that this change does not include.`),
      ...(isChange(kind) && places.length === 0 ? ["The agent does not say which files it would change."] : []),
      ...(kind === "edit" && changes.length === 0 ? ["The agent sent no diff, so the size is not known."] : []),
      ...(kind === "execute" && command === undefined ? ["The agent does not say which command it would run."] : []),
    ],
    facts: facts.flatMap(([label, value]) => (value === undefined ? [] : { label, value })),
  };
}

function wish(kind: Kind, places: number): string {
  const files = places === 0 ? "files" : places === 1 ? "a file" : count(places, "file");
  switch (kind) {
    case "read":
    case "edit":
    case "delete":
      return `${kind} ${files}`;
    case "move":
    case "search":
      return `${kind} files`;
    case "execute":
      return "run a command";
    case "fetch":
      return "fetch from the network";
    case "switch_mode":
      return "switch its mode";
    case "think":
    case "other":
      return "use a tool";
  }
}
