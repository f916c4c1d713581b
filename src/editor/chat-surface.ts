import type { Prompt } from "../session/entry";
import type { Host } from "../session/host";
import type { Conversation } from "./conversation";
import type { Conversations } from "./conversations";
import type { Services } from "./services";

/** What the commands know of the chat. */
export interface ChatSurface {
  readonly services: Services;
  readonly conversations: Conversations;
  /** The agent whose start has just been refused. */
  readonly refusedAgent?: string;
  show(): Promise<void>;
  open(conversation: Conversation | undefined): void;
  send(prompt: Prompt): Promise<void>;
  hostFor(conversation: Conversation): Host;
  refuse(error: unknown, agent: string | undefined): void;
}
