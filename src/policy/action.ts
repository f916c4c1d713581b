import type { Line } from "./shell/line";

export const KINDS = [
  "read",
  "search",
  "think",
  "edit",
  "delete",
  "move",
  "execute",
  "fetch",
  "switch_mode",
  "other",
] as const;
export type Kind = (typeof KINDS)[number];

export type Source = "permission" | "read" | "write" | "terminal";

export interface Location {
  /** As the agent wrote it. */
  path: string;
  /** Null when it cannot be told where the path leads. */
  realPath: string | null;
}

export interface Option {
  optionId: string;
  name: string;
  kind: string;
}

/** Whatever an agent wants, in the one shape that the gate decides. */
export interface Action {
  source: Source;
  tool?: string;
  kind: Kind;
  /** For one request that does several things, such as a patch that edits and deletes. It is judged as each. */
  alsoKinds?: Kind[];
  /** The agent's own words. Shown, never judged. */
  title?: string;
  command?: string;
  /** The command, as a shell would read it. */
  line?: Line;
  /** The command comes with extra environment variables. */
  assigns?: boolean;
  /** The locations of each file that the command redirects into. None, where that is known only at run time. */
  writes?: Location[][];
  /** What it may touch besides: a command's arguments, or a guarded file in a folder that it sweeps. */
  reaches?: Location[];
  cwd: string;
  url?: string;
  locations: Location[];
  options: Option[];
}

export function isChange(kind: Kind): boolean {
  return kind === "edit" || kind === "delete" || kind === "move";
}
