import type { Log } from "../acp/log";
import type { Login } from "../acp/logins";
import type { DecisionRecord } from "../history/record";
import type { Launch } from "../workspace/process-tree";
import type { FindDocument } from "../workspace/text-file";
import type { Entry } from "./entry";
import type { Question } from "./question";

export type { Login };

export interface Person {
  /** The host can show forms and open pages for the agent. */
  elicits?: boolean;
  ask(question: Question): void;
  chooseLogin(agent: string, logins: Login[]): Promise<Login | undefined>;
  /** Runs a program that the person types into. True if it exits with 0. */
  runInTerminal(title: string, launch: Launch): Promise<boolean>;
}

/** All that a session knows of the editor or the CLI. */
export interface Host {
  /** The state folder. */
  state: string;
  log: Log;
  findDocument: FindDocument;
  /** The snapshot worker's script. Without one, no snapshots are taken. */
  worker?: string;
  /** What the user has saved since that time, each real path with its stamp just after. */
  savesSince?(time: number): [path: string, stamp: string][];
  /** Absent when there is no one to ask. */
  person?: Person;
  /** An entry of the transcript was added or changed. For streamed text, `appended` is the new part. */
  onEntry(entry: Entry, appended?: string): void;
  onDecision?(record: DecisionRecord): void;
  onState?(): void;
}
