// Everything here needs the protocol or the validator. They are most of the bundle, so this loads on first use.
import * as vscode from "vscode";
import { type AgentListing, findAgent } from "../agents/catalogue";
import { addAgent, installBuiltIn } from "./add-agent";
import { settleConfig, settleServers } from "./agent-config";
import type { ChatSurface } from "./chat-surface";
import { checkAction } from "./check-action";
import { pickAgent, rememberAgent, usualAgent } from "./choose-agent";
import { chooseMode, chooseOption } from "./choose-option";
import { chooseProfile } from "./choose-profile";
import type { Conversation } from "./conversation";
import { type Launching, startAgain, startNew } from "./launch";
import type { LiveSession } from "./live-session";
import { forgetKeys, setKey } from "./logins";
import { probeAgent } from "./probe-agent";
import type { Services } from "./services";
import { exportMarkdown, markdownOf, openAgentSession, remove, rename } from "./session-commands";
import { readSetup } from "./setup";
import { blocker } from "./workspace";

export { allowAlways, offerGrant } from "./allow-always";
export { actOnChanges } from "./changes";
export { chooseLogin, runInTerminal } from "./logins";

/** `target` is the session that it is for, by default the one in view. */
type Command = (chat: ChatSurface, target: Conversation | undefined) => Promise<unknown>;

export const commands = {
  newSession: (chat) => startNew(chat, () => usualAgent(chat.services) ?? choose(chat)),
  newSessionWith: (chat) => startNew(chat, () => choose(chat)),
  async tryDemo(chat) {
    await startNew(chat, () => "demo");
    if (chat.conversations.current?.saved.agent === "demo")
      await chat.send({ text: "Show me the gate.", attachments: [] });
  },
  restart: (chat) => restart(chat),
  startAfresh: (chat) => restart(chat, { afresh: true }),
  startUnverified: (chat) => restart(chat, { unverified: true }),

  renameSession: onSession(rename),
  deleteSession: onSession(remove),
  closeSession: onSession((conversation) => conversation.close()),
  copySession: onSession(async (conversation) => vscode.env.clipboard.writeText(markdownOf(conversation))),
  exportSession: onSession(exportMarkdown),
  openAgentSession: whileRunning((_, conversation, chat) => openAgentSession(conversation, chat)),

  async addAgent(chat) {
    const name = await addAgent(chat.services);
    if (name === undefined) return;
    await rememberAgent(name, chat.services);
    await startNew(chat, () => name);
  },
  install: thenRestart(installBuiltIn),
  async probe(chat) {
    const agent = ownAgent(chat);
    if (agent) await probe(chat, agent);
  },
  async probeAgent(chat) {
    if (blocker()) return chat.show();
    const picked = await pickAgent(chat.services, "Probe Agent", ({ installed }) => installed);
    return picked && probe(chat, picked.agent);
  },
  async reviewAgentConfig(chat) {
    const agent = ownAgent(chat);
    const accepts = agent && (await settleConfig(agent, chat.services, true));
    const servers = await settleServers(chat.services, true);
    const choices = chat.conversations.current?.live?.choices;
    if (agent && (accepts !== (choices?.accepts ?? false) || Boolean(servers) !== Boolean(choices?.workspaceServers)))
      await restart(chat);
  },

  setKey: thenRestart(setKey),
  async setApiKey(chat) {
    const picked = await pickAgent(chat.services, "Set API Key");
    if (picked && (await setKey(picked.agent, chat.services)))
      void vscode.window.showInformationMessage("Saved. It applies from the next session.");
  },
  async logIn(chat, target) {
    const session = target?.live?.session;
    if (!session || session.state === "closed") return restart(chat);
    if (session.state !== "idle") throw new Error("Wait for the agent, or stop its turn, before you log in.");
    if (!session.link.hello?.logins.length)
      throw new Error(`${session.agent.label} offers no login. Set an API key, or log in with its own program.`);
    if (await session.link.logIn()) session.transcript.addNotice("info", "Logged in.");
  },
  async logOut(chat, target) {
    const session = target?.live?.session;
    if (!session || session.state === "closed") throw new Error("Start a session with the agent to log out of.");
    const { name, label } = session.agent;
    const itself = session.link.hello?.capabilities.auth?.logout;
    if (itself) await session.link.connection.logOut();
    await forgetKeys(name, chat.services);
    await session.close();
    const rest = itself ? `${label} is logged out` : `${label} has no logout, so any login of its own remains`;
    session.transcript.addNotice("info", `${rest}. Its API keys are removed from the secret storage.`, ["restart"]);
  },

  chooseProfile: whileRunning(chooseProfile),
  chooseMode: whileRunning(chooseMode),
  chooseModel: whileRunning((live) => chooseOption(live, "model")),
  chooseOption: whileRunning((live) => chooseOption(live)),
  checkAction: (chat, target) => checkAction(target?.live, chat.services.state),
} satisfies Record<string, Command>;

export type CommandName = keyof typeof commands;

/** The session in view, or the agent whose start was refused, or else the usual one. */
function restart(chat: ChatSurface, how?: Launching): Promise<void> {
  const { current } = chat.conversations;
  const name = chat.refusedAgent ?? current?.saved.agent;
  if (current && current.saved.agent === name) return startAgain(chat, current, how);
  return startNew(chat, () => name ?? usualAgent(chat.services) ?? choose(chat), how);
}

/** A built-in that is missing is offered for install. */
async function choose({ services }: ChatSurface): Promise<string | undefined> {
  const picked = await pickAgent(services, "New Session");
  if (!picked || (!picked.installed && picked.agent.adapter && !(await installBuiltIn(picked.agent, services))))
    return undefined;
  await rememberAgent(picked.agent.name, services);
  return picked.agent.name;
}

function ownAgent({ refusedAgent, conversations, services }: ChatSurface): AgentListing | undefined {
  const name = refusedAgent ?? conversations.current?.saved.agent;
  return name === undefined ? undefined : findAgent(name, readSetup().settings, services.state);
}

/** For a step that the chat offers when the agent cannot go on. */
function thenRestart(act: (agent: AgentListing, services: Services) => Promise<boolean>): Command {
  return async (chat) => {
    const agent = ownAgent(chat);
    if (agent && (await act(agent, chat.services))) await restart(chat);
  };
}

/** The result counts at once for the session in view, if that is with this agent. */
async function probe(chat: ChatSurface, agent: AgentListing): Promise<void> {
  if (!(await probeAgent(agent, chat.services))) return;
  const session = chat.conversations.current?.live?.session;
  if (session?.agent.name !== agent.name) return;
  await (session.state === "closed" ? restart(chat) : session.reviewStanding());
}

function onSession(act: (conversation: Conversation, chat: ChatSurface) => Promise<void>): Command {
  return async (chat, target) => {
    if (!target || target.isEmpty) throw new Error("There is no session with a message in it.");
    await act(target, chat);
  };
}

/** Starts the agent first, if it does not run. A session that was refused can still have its profile changed. */
function whileRunning(
  act: (live: LiveSession, conversation: Conversation, chat: ChatSurface) => Promise<void>,
): Command {
  return async (chat, target) => {
    if (!target?.live && !target?.readOnly) await restart(chat);
    const { current } = chat.conversations;
    if (current?.live) await act(current.live, current, chat);
  };
}
