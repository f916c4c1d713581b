import * as vscode from "vscode";
import { toMarkdown } from "../session/export";
import { visible } from "../text/visible";
import type { ChatSurface } from "./chat-surface";
import type { Conversation } from "./conversation";
import { startNew } from "./launch";
import { pickText } from "./plain-text";

const IN_AGENT_TOO = "Delete in the Agent Too";

export async function rename(conversation: Conversation): Promise<void> {
  const title = (
    await vscode.window.showInputBox({ title: "Rename Session", value: conversation.saved.title })
  )?.trim();
  if (!title) return;
  conversation.hold();
  conversation.change({ title, renamed: true });
  if (conversation.isRunning) await conversation.live?.session.link.connection.setTitle(title);
}

export async function remove(conversation: Conversation, chat: ChatSurface): Promise<void> {
  const detail = "Its agent is ended, and its transcript is deleted. Its decisions stay on record.";
  const link = conversation.isRunning ? conversation.live?.session.link : undefined;
  const both = link?.hasHistory && link.hello?.capabilities.sessionCapabilities?.delete ? [IN_AGENT_TOO] : [];
  const question = visible(`Delete "${conversation.saved.title}"?`);
  const picked = await vscode.window.showWarningMessage(question, { modal: true, detail }, "Delete", ...both);
  if (!picked) return;
  if (picked === IN_AGENT_TOO) await link?.connection.deleteSession();
  conversation.hold();
  if (chat.conversations.current === conversation) chat.open(undefined);
  await chat.conversations.remove(conversation);
  chat.open(chat.conversations.current);
}

export function markdownOf({ saved, transcript }: Conversation): string {
  return toMarkdown(saved.title || "New session", saved.label, transcript.entries);
}

export async function exportMarkdown(conversation: Conversation): Promise<void> {
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: "markdown", content: markdownOf(conversation) }),
  );
}

/** The sessions that the agent itself keeps for this folder, such as those from its own program. */
export async function openAgentSession(conversation: Conversation, chat: ChatSurface): Promise<void> {
  const { agent, label } = conversation.saved;
  const sessions = await conversation.live?.session.listOwn();
  if (!sessions) throw new Error(`${label} does not list its sessions.`);
  const items = sessions.map(({ sessionId, title, updatedAt }) => ({
    sessionId,
    title: title || sessionId,
    label: pickText(title || sessionId),
    description: updatedAt ? new Date(updatedAt).toLocaleString() : undefined,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: pickText(`Sessions of ${label}`),
    placeHolder: items.length === 0 ? "It has none in this folder" : undefined,
  });
  if (!picked) return;
  const known = chat.conversations.find(agent, picked.sessionId);
  if (known) return chat.open(known);
  await startNew(chat, () => agent, { resume: { sessionId: picked.sessionId, replay: true } });
  const opened = chat.conversations.current;
  if (opened === conversation || !opened?.isEmpty) return;
  opened.begin(picked.title);
  opened.change({ agentSession: { id: picked.sessionId, resumes: true } });
}
