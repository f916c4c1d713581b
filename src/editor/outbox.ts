import type { Prompt } from "../session/entry";
import type { Session } from "../session/session";
import type { Conversation } from "./conversation";

/**
 * Sends the prompt, or queues it behind the turn that is running. Resolves to what has to go back into the draft: a prompt
 * that the agent never got, and the queue behind a turn that did not end by itself.
 */
export async function deliver(conversation: Conversation, session: Session, prompt: Prompt): Promise<Prompt[]> {
  const { queued } = conversation.saved;
  if (session.state === "working") {
    queued.push(prompt);
    conversation.change({});
    return [];
  }
  const sent = session.link.prompts;
  const end = await session.prompt(prompt);
  const goesOn = end !== "cancelled" && end !== "failed" && end !== "refused";
  const waiting = queued.splice(0, goesOn ? 1 : Infinity);
  conversation.change({});
  if (goesOn && waiting[0]) return deliver(conversation, session, waiting[0]);
  return session.link.prompts === sent ? [prompt, ...waiting] : waiting;
}
