import type {
  AgentReport,
  Attachment,
  ElicitationAnswer,
  Entry,
  EntryChange,
  Grant,
  Offer,
  Prompt,
  SandboxView,
  SessionState,
} from "../../session/entry";

export type Blocker = "no-folder" | "untrusted";
export type Choice = "review" | "allow" | "always" | "reject";

export type ChatCommand =
  | Offer
  | "newSession"
  | "newSessionWith"
  | "tryDemo"
  | "addAgent"
  | "chooseProfile"
  | "chooseMode"
  | "chooseModel"
  | "chooseOption"
  | "renameSession"
  | "closeSession"
  | "deleteSession"
  | "openAgentSession"
  | "showWalkthrough"
  | "openSettings"
  | "openFolder"
  | "manageTrust";

export interface SessionListing {
  id: string;
  title: string;
  /** The agent's. */
  label: string;
  updated: string;
  /** "done" is a turn that ended out of sight. */
  state: "works" | "waits" | "done" | "idle" | "closed";
}

/** What there is to show of a session only once its agent has been started. */
export interface LiveView {
  state: SessionState;
  waiting: boolean;
  sandbox: SandboxView;
  /** How far a long snapshot has come. */
  snapshot?: { done: number; total: number };
  /** It is not known to ask, or is newer than the version that is. */
  mark?: "unverified" | "newer";
  profile: { name: string; description?: string; policy: string; ceiling: string; paths: string[] };
  mode?: string;
  model?: string;
  hasOptions: boolean;
  takesImages: boolean;
  report: AgentReport;
}

export interface SessionView extends SessionListing {
  /** Why it cannot go on. */
  readOnly?: string;
  queued: string[];
  live?: LiveView;
}

export interface ChangesAction {
  entry: number;
  action: "diff" | "undo" | "undoFromHere";
  /** One file, and not all. */
  path?: string;
}

export interface Status {
  blocker?: Blocker;
  refusal?: string;
  workspace: string;
  session?: SessionView;
  sessions: SessionListing[];
}

export type ToChat =
  | { type: "status"; status: Status }
  | { type: "transcript"; session?: string; entries: Entry[] }
  | { type: "changes"; changes: EntryChange[] }
  | { type: "draft"; draft: Prompt; history: string[] }
  | { type: "mentions"; query: string; items: Attachment[] }
  | { type: "reveal"; entry?: number }
  | { type: "focus" };

export type FromChat =
  | { type: "ready" }
  | { type: "draft"; session?: string; draft: Prompt }
  | { type: "send"; prompt: Prompt }
  | { type: "unqueue"; index: number }
  | { type: "attach" }
  | { type: "mentions"; query: string }
  | { type: "stop" }
  | { type: "switch"; session: string }
  | { type: "answer"; question: string; choice: Choice; optionId?: string }
  | { type: "elicit"; entry: number; answer: ElicitationAnswer }
  | { type: "open"; path: string; line?: number }
  | { type: "copy"; text: string }
  | { type: "showDecision"; id: string }
  | { type: "grant"; grant: Grant }
  | ({ type: "changes" } & ChangesAction)
  | { type: "command"; command: ChatCommand; session?: string };
