import { findAgent } from "../agents/catalogue";
import { readMcpFile } from "../settings/mcp";
import { settleConfig, settleServers } from "./agent-config";
import type { ChatSurface } from "./chat-surface";
import type { Conversation } from "./conversation";
import { type Choices, LiveSession } from "./live-session";
import { keysOf } from "./logins";
import { readSetup } from "./setup";
import { blocker } from "./workspace";

export interface Launching extends Partial<Choices> {
  /** Start the agent with no memory of the session, even where it could resume. */
  afresh?: boolean;
}

/** Starts a new session, and shows it unless it is refused. */
export async function startNew(
  chat: ChatSurface,
  findName: () => string | undefined | Promise<string | undefined>,
  how: Launching = {},
): Promise<void> {
  await chat.show();
  if (blocker()) return;
  let name: string | undefined;
  try {
    name = await findName();
    if (name === undefined) return;
    const { label } = findAgent(name, readSetup().settings, chat.services.state);
    await launch(chat, chat.conversations.create(name, label), how);
  } catch (error) {
    chat.refuse(error, name);
  }
}

/** Starts a session's agent again, with what the person chose for it. Like any start, this passes admission. */
export async function startAgain(chat: ChatSurface, conversation: Conversation, how: Launching = {}): Promise<void> {
  const { agent, label, agentSession, profile, override, unverified } = conversation.saved;
  const kept = { profile, override, unverified, rules: conversation.live?.choices.rules ?? [] };
  if (conversation.isEmpty) return startNew(chat, () => agent, { ...kept, ...how });
  if (blocker()) return;
  try {
    await conversation.close();
    conversation.hold();
    const resume = agentSession?.resumes && !how.afresh ? { sessionId: agentSession.id } : undefined;
    await launch(chat, conversation, { ...kept, resume, ...how });
    if (agentSession && !resume)
      conversation.live?.session.transcript.addNotice(
        "info",
        `${label} starts afresh, and does not know what is above.`,
      );
  } catch (error) {
    chat.refuse(error, agent);
  }
}

async function launch(chat: ChatSurface, conversation: Conversation, how: Launching): Promise<void> {
  const { services } = chat;
  const agent = findAgent(conversation.saved.agent, readSetup().settings, services.state);
  const accepts = await settleConfig(agent, services);
  const serversFile = await settleServers(services);
  const mcp = serversFile && readMcpFile(serversFile, chat.conversations.workspace);
  const choices = {
    override: {},
    rules: [],
    ...how,
    accepts,
    workspaceServers: mcp ? mcp.servers : undefined,
    keys: await keysOf(agent.name, services),
  };
  // Two starts of one session can meet while a question above is open.
  if (conversation.isRunning) return;
  conversation.live = new LiveSession(
    conversation,
    choices,
    chat.hostFor(conversation),
    conversation.transcript.entries,
  );
  for (const problem of mcp ? mcp.problems : []) conversation.transcript.addNotice("warning", problem);
  chat.open(conversation);
}
