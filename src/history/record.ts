import type { Kind, Location, Option, Source } from "../policy/action";
import type { Ceiling } from "../policy/ceiling";
import type { Policy } from "../policy/profile";
import type { Rule } from "../policy/rule";
import type { Folder } from "../policy/scope";
import type { JudgedLocation } from "../policy/steps";

export const OUTCOMES = ["allowed", "denied", "cancelled", "unapproved"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const SOURCES = ["permission", "read", "write", "terminal", "disk"] as const;

/** One line of the history. docs/records.md describes the format. */
export interface DecisionRecord {
  v: 1;
  id: string;
  time: string;
  turn: string | null;
  session: string;
  workspace: string;
  outcome: Outcome;
  source: Source | "disk";
  kind: Kind;
  agent: string;
  profile: string;
  tool: string | null;
  title?: string;
  command?: string;
  url?: string;
  locations: JudgedLocation[];
  reason: string;
  /** The cause, where the reason is an error. */
  detail?: string;
  rule: Rule | null;
  options: Option[];
  selectedOptionId: string | null;
  cwd: string;
  /** The names of the environment variables that came with the command. */
  env?: string[];
  agentVersion?: string;
  /** The agent was not known to ask. */
  unverified?: true;
  mode?: string;
  sandbox?: string;
  /** How long the question was open, if the person was asked. */
  waitedMs?: number;
  /** Absent for what the gate never judged. */
  gate?: Judgement;
  /** How many items each list lost to the bounds. */
  cut?: { locations: number; options: number };
}

/** The gate's own verdict, and the facts besides the record's that it rested on. */
export interface Judgement {
  decision: "allow" | "ask" | "deny";
  reason?: string;
  policy: Policy;
  ceiling: Ceiling;
  /** Why no rule allowed it. */
  why?: string;
  alsoKinds?: Kind[];
  foreignShell?: true;
  /** For each redirect, how many of the last locations are its own. */
  writes?: number[];
  /** A real path alone, where the name leads straight to it. */
  reaches?: (string | Location)[];
  /** Where they are not just the record's workspace, on a disk that heeds case. */
  folders?: readonly Folder[];
  /** The agent's scratch folders that the action reaches into. */
  scratch?: string[];
  /** Something that the gate judged was cut or masked. */
  partial?: true;
}

const TEXT = ["id", "time", "session", "workspace", "outcome", "source", "kind", "agent", "profile", "reason"] as const;
const OPTIONAL_TEXT = ["turn", "tool", "title", "command", "url", "detail", "agentVersion", "mode"] as const;

/** Undefined for a damaged line. It checks what readers rely on. */
export function parseRecord(line: string): DecisionRecord | undefined {
  try {
    const record = JSON.parse(line.trim()) as DecisionRecord;
    const sound =
      record.v === 1 &&
      TEXT.every((field) => typeof record[field] === "string") &&
      OPTIONAL_TEXT.every((field) => typeof (record[field] ?? "") === "string") &&
      record.locations.every(
        ({ path, realPath }) => typeof path === "string" && typeof (realPath ?? "") === "string",
      ) &&
      record.options.every(({ name, kind }) => typeof name === "string" && typeof kind === "string");
    return sound ? record : undefined;
  } catch {
    return undefined;
  }
}

/** An allowed lent read, of which a turn has dozens. */
export function isRoutine({ source, outcome, waitedMs }: DecisionRecord): boolean {
  return source === "read" && outcome === "allowed" && waitedMs === undefined;
}
