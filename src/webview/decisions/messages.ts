import type { Filter } from "../../history/filter";
import type { DecisionRecord } from "../../history/record";
import type { Replayed } from "../../history/replay";
import type { Suggested } from "../../history/suggest";
import type { Tally } from "../../history/tally";
import type { Explanation } from "../../session/explain";
import type { FileChange } from "../../snapshots/format";

export const TABS = ["history", "replay", "suggest"] as const;
export type Tab = (typeof TABS)[number];

export const PAGE = 25;

/** What the view wants to show. */
export interface Query {
  tab: Tab;
  filter: Filter;
  /** How many decisions, besides routine reads. */
  limit: number;
  /** The profile to replay under. */
  profile: string;
}

export interface Found {
  tab: "history";
  records: DecisionRecord[];
  more: boolean;
  /** Absent until the whole history has been searched. */
  tally?: Tally;
  damaged: number;
}

export interface Replay {
  tab: "replay";
  changes: { record: DecisionRecord; replayed: Replayed }[];
  /** How many would have each new outcome. */
  totals: Partial<Record<Replayed["outcome"], number>>;
  replayed: number;
  done: boolean;
}

export interface Suggestions {
  tab: "suggest";
  suggestions: Suggested[];
}

export type Result = Found | Replay | Suggestions;

/** What the view knows of its window. */
export interface Surroundings {
  workspaces: string[];
  /** The titles of the sessions that the chat can open. */
  sessions: Record<string, string>;
}

export type ToDecisions =
  | { type: "start"; surroundings: Surroundings; query: Query }
  | { type: "result"; result: Result; surroundings: Surroundings; profiles?: string[]; profile?: string }
  | { type: "explanation"; id: string; explanation: Explanation }
  | { type: "error"; text: string };

export type RecordAction = "explain" | "showInChat" | "showRule" | "makeRule" | "copyTool" | "copyRecord";

export type FromDecisions =
  | { type: "ready" }
  | { type: "query"; query: Query }
  | { type: "open"; path: string }
  | { type: "record"; action: RecordAction; record: DecisionRecord }
  | { type: "diff"; change: FileChange; workspace: string }
  | { type: "accept"; suggestion: Suggested };
