import type { ElicitationAnswer, Field, FormValues } from "../acp/elicitation";
import type { Attachment, Image, Prompt } from "../acp/prompt";
import type { Outcome } from "../history/record";
import type { Kind, Option } from "../policy/action";
import type { Rule } from "../policy/rule";
import type { JudgedLocation } from "../policy/steps";
import type { FileChange } from "../snapshots/format";
import type { ExitStatus } from "../workspace/terminal";

/** A transcript is a list of entries, which are plain data. An entry's id is its place in the list. */
export type Entry =
  TextEntry | ToolEntry | NoticeEntry | ChangesEntry | ImageEntry | PlanEntry | FoldEntry | ElicitationEntry;

export type EntryChange = Entry | { id: number; appended: string };

export type { Attachment, ElicitationAnswer, Field, FormValues, Image, Prompt };

interface Placed {
  id: number;
  /** The entry of the sub-agent whose work it is. */
  parent?: number;
}

export interface TextEntry extends Placed {
  type: "user" | "agent" | "thought";
  text: string;
  attachments?: Attachment[];
}

export interface ImageEntry extends Placed {
  type: "image";
  image: Image;
}

/** Either steps or markdown. With neither, it was removed. */
export interface PlanEntry extends Placed {
  type: "plan";
  steps: { content: string; status: string }[];
  text: string;
}

export interface FoldEntry extends Placed {
  type: "fold";
  kind: "compaction" | "subagent" | "message";
  title: string;
  text: string;
  state?: string;
}

export interface ElicitationEntry extends Placed {
  type: "elicitation";
  agent: string;
  message: string;
  fields?: Field[];
  url?: string;
  state: "open" | ElicitationAnswer["action"] | "complete";
}

export interface InlineDiff {
  path: string;
  /** Each starts with its sign. */
  lines: string[];
  cut: boolean;
}

/** What the agent says of the session as a whole. */
export interface AgentReport {
  title?: string;
  commands: { name: string; description: string; hint?: string }[];
  usage?: { used: number; size: number; cost?: { amount: number; currency: string } };
}

export interface ToolEntry extends Placed {
  type: "tool";
  title: string;
  tool?: string;
  kind: Kind;
  status: "pending" | "in_progress" | "completed" | "failed" | "stopped";
  command?: string;
  paths: string[];
  output?: string;
  diffs?: InlineDiff[];
  images?: Image[];
  /** The output of a lent terminal. */
  terminal?: { text: string; exit?: ExitStatus };
  questions: OpenQuestion[];
  decisions: DecisionSummary[];
}

export interface NoticeEntry extends Placed {
  type: "notice";
  level: "info" | "warning" | "error";
  text: string;
  /** The next steps to offer. */
  offers: Offer[];
  grants: Grant[];
}

/** What a turn, or an undo, changed on disk. */
export interface ChangesEntry extends Placed {
  type: "changes";
  turn: string;
  isUndo: boolean;
  /** At most the first few hundred of `total`. */
  files: FileChange[];
  total: number;
  unapproved: number;
  skipped: { paths: string[]; count: number };
  undone: string[];
}

export type Offer =
  | "restart"
  | "startAfresh"
  | "showLog"
  | "install"
  | "logIn"
  | "setKey"
  | "probe"
  | "startUnverified"
  | "reviewAgentConfig";

export interface OpenQuestion {
  id: string;
  summary: Summary;
  options: Option[];
  /** The options that the person may select. */
  approvals: Option[];
  /** A rule could spare this question. */
  offersRules: boolean;
}

/** What a person is told about a request. The values are the agent's text, neither escaped nor cut. */
export interface Summary {
  headline: string;
  warnings: string[];
  facts: { label: string; value: string }[];
}

export interface DecisionSummary {
  id: string;
  outcome: Outcome;
  reason: string;
  detail?: string;
  outOfScope: JudgedLocation[];
  rule: Rule | null;
  /** A folder that the person could add to the scope, so that such a request passes. */
  grant?: Grant;
}

/** An item that the person could add to a list in the profile. */
export interface Grant {
  key: "readable" | "writable" | "keyAgents";
  value: string;
}

export interface SandboxView {
  /** How the sandbox has the workspace, or that there is no sandbox. */
  state: "read-only" | "narrowed" | "writable" | "off";
  /** Why there is none. */
  why?: string;
  /** The profile has changed, and the agent has not been restarted. */
  stale: boolean;
}

export type SessionState = "starting" | "idle" | "working" | "stopping" | "closed";
