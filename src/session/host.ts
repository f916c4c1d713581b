import type { Log } from "../acp/wire";
import type { DecisionRecord } from "../history/record";
import type { FindDocument } from "../workspace/text-file";
import type { Entry } from "./entry";
import type { Question } from "./question";

/** All that a session knows of the editor or the CLI. */
export interface Host {
  /** The state folder. */
  state: string;
  log: Log;
  findDocument: FindDocument;
  /** Puts a question to the person. Absent when there is no one. */
  ask?: (question: Question) => void;
  /** An entry of the transcript was added or changed. For streamed text, `appended` is the new part. */
  onEntry(entry: Entry, appended?: string): void;
  onDecision?(record: DecisionRecord): void;
  onState?(): void;
}
