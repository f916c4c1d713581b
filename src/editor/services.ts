import type * as vscode from "vscode";
import type { Host } from "../session/host";
import type { Conversation } from "./conversation";

/** What the editor's commands share. */
export interface Services extends Pick<Host, "state" | "log"> {
  memory: vscode.Memento;
  secrets: vscode.SecretStorage;
}

/** What the commands know of the chat. */
export interface ChatSurface {
  readonly services: Services;
  readonly conversation?: Conversation;
  /** The agent that was last started, or refused. */
  readonly agentName?: string;
  show(): Promise<void>;
  /** Shows the conversation that `create` starts, and ends the one before it. */
  adopt(create: (host: Host) => Conversation): void;
  refuse(error: unknown, agentName: string | undefined): void;
}
