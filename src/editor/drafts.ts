import type * as vscode from "vscode";
import type { Prompt } from "../session/entry";
import type { Conversation } from "./conversation";

const MAX_HISTORY = 100;
const EMPTY: Prompt = { text: "", attachments: [] };

/** What the person has typed and not sent, and what they sent before. Sessions that are still empty share one draft. */
export class Drafts {
  constructor(private readonly memory: vscode.Memento) {}

  /** Oldest first. */
  get history(): string[] {
    return this.memory.get("promptHistory.v1", []);
  }

  of(conversation: Conversation | undefined): Prompt {
    return !conversation || conversation.isEmpty
      ? this.memory.get("draft.v1", EMPTY)
      : (conversation.saved.draft ?? EMPTY);
  }

  set(conversation: Conversation | undefined, draft: Prompt): void {
    if (!conversation || conversation.isEmpty) void this.memory.update("draft.v1", draft);
    else conversation.change({ draft });
  }

  noteSent(conversation: Conversation | undefined, { text }: Prompt): void {
    this.set(conversation, EMPTY);
    void this.memory.update(
      "promptHistory.v1",
      [...this.history.filter((earlier) => earlier !== text), text].slice(-MAX_HISTORY),
    );
  }

  /** Puts prompts that were not sent in front of the draft. */
  takeBack(conversation: Conversation | undefined, prompts: Prompt[]): void {
    this.set(conversation, joined([...prompts, this.of(conversation)]));
  }
}

export function joined(prompts: Prompt[]): Prompt {
  return {
    text: prompts
      .map(({ text }) => text)
      .filter(Boolean)
      .join("\n"),
    attachments: prompts.flatMap(({ attachments }) => attachments),
  };
}
