import type { Entry, Grant, Offer, SandboxView, SessionState } from "../../session/entry";

export type Blocker = "no-folder" | "untrusted";
export type Choice = "review" | "allow" | "always" | "reject";
export type EntryChange = Entry | { id: number; appended: string };

export type ChatCommand =
  | Offer
  | "newSession"
  | "newSessionWith"
  | "addAgent"
  | "chooseProfile"
  | "openSettings"
  | "openFolder"
  | "manageTrust";

export interface SessionView {
  agent: string;
  workspace: string;
  state: SessionState;
  sandbox: SandboxView;
  /** How far a long snapshot has come. */
  snapshot?: { done: number; total: number };
  /** It is not known to ask, or is newer than the version that is. */
  mark?: "unverified" | "newer";
  profile: { name: string; description?: string; policy: string; ceiling: string; paths: string[] };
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
  session?: SessionView;
  /** A question is open. */
  waiting: boolean;
}

export type ToChat =
  | { type: "status"; status: Status }
  | { type: "transcript"; entries: Entry[] }
  | { type: "changes"; changes: EntryChange[] }
  | { type: "unsent"; text: string }
  | { type: "focus" };

export type FromChat =
  | { type: "ready" }
  | { type: "send"; text: string }
  | { type: "typing" }
  | { type: "stop" }
  | { type: "answer"; question: string; choice: Choice; optionId?: string }
  | { type: "open"; path: string }
  | { type: "grant"; grant: Grant }
  | ({ type: "changes" } & ChangesAction)
  | { type: "command"; command: ChatCommand };
