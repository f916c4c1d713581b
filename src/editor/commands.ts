// Everything here needs the protocol or the validator. They are most of the bundle, so this loads on first use.
import * as vscode from "vscode";
import { type AgentListing, findAgent } from "../agents/catalogue";
import { addAgent, installBuiltIn } from "./add-agent";
import { settleConfig } from "./agent-config";
import { checkAction } from "./check-action";
import { pickAgent, rememberAgent, usualAgent } from "./choose-agent";
import { chooseMode, chooseProfile } from "./choose-profile";
import { type Choices, Conversation } from "./conversation";
import { forgetKeys, keysOf, setKey } from "./logins";
import { probeAgent } from "./probe-agent";
import type { ChatSurface, Services } from "./services";
import { readSetup } from "./setup";
import { blocker } from "./workspace";

export { allowAlways, offerGrant } from "./allow-always";
export { actOnChanges } from "./changes";
export { chooseLogin, runInTerminal } from "./logins";

type Command = (chat: ChatSurface) => Promise<unknown>;

export const commands = {
  newSession: (chat) => start(chat, () => usualAgent(chat.services) ?? choose(chat)),
  newSessionWith: (chat) => start(chat, () => choose(chat)),
  /** Keeps what the person chose for the session, so that a restart is never looser than before. */
  restart: (chat) => restart(chat),
  startUnverified: (chat) => restart(chat, { unverified: true }),

  async addAgent(chat) {
    const name = await addAgent(chat.services);
    if (name === undefined) return;
    await rememberAgent(name, chat.services);
    await start(chat, () => name);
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
    const agent = ownAgent(chat) ?? (await pickAgent(chat.services, "Review Agent Config"))?.agent;
    if (agent && (await settleConfig(agent, chat.services, true)) !== (chat.conversation?.choices.accepts ?? false))
      await restart(chat, {}, agent.name);
  },

  setKey: thenRestart(setKey),
  async setApiKey(chat) {
    const picked = await pickAgent(chat.services, "Set API Key");
    if (picked && (await setKey(picked.agent, chat.services)))
      void vscode.window.showInformationMessage("Saved. It applies from the next session.");
  },
  async logIn(chat) {
    const session = chat.conversation?.session;
    if (session?.state !== "idle") return session?.state === "closed" || !session ? restart(chat) : undefined;
    if (!session.link.hello?.logins.length)
      throw new Error(`${session.agent.label} offers no login. Set an API key, or log in with its own program.`);
    if (await session.link.logIn()) session.transcript.addNotice("info", "Logged in.");
  },
  async logOut(chat) {
    const session = chat.conversation?.session;
    if (!session || session.state === "closed") throw new Error("Start a session with the agent to log out of.");
    const { name, label } = session.agent;
    const itself = session.link.hello?.canLogOut;
    if (itself) await session.link.connection.logOut();
    await forgetKeys(name, chat.services);
    await session.close();
    const rest = itself ? `${label} is logged out` : `${label} has no logout, so any login of its own remains`;
    session.transcript.addNotice("info", `${rest}. Its API keys are removed from the secret storage.`, ["restart"]);
  },

  chooseProfile: inSession(chooseProfile),
  chooseMode: inSession(chooseMode),
  checkAction: (chat) => checkAction(chat.conversation, chat.services.state),
} satisfies Record<string, Command>;

export type CommandName = keyof typeof commands;

/** Replaces the chat's conversation, unless the new one is refused. */
async function start(
  chat: ChatSurface,
  findName: () => string | undefined | Promise<string | undefined>,
  kept?: Partial<Choices>,
): Promise<void> {
  await chat.show();
  if (blocker()) return;
  let name: string | undefined;
  try {
    name = await findName();
    if (name === undefined) return;
    const { services } = chat;
    const agent = findAgent(name, readSetup().settings, services.state);
    const choices = {
      override: {},
      rules: [],
      ...kept,
      accepts: await settleConfig(agent, services),
      keys: await keysOf(name, services),
    };
    chat.adopt((host) => new Conversation(agent.name, choices, host));
  } catch (error) {
    chat.refuse(error, name);
  }
}

function restart(chat: ChatSurface, changes?: Partial<Choices>, name = chat.agentName): Promise<void> {
  const kept = chat.conversation?.session.agent.name === name ? chat.conversation?.choices : undefined;
  return start(chat, () => name ?? usualAgent(chat.services) ?? choose(chat), { ...kept, ...changes });
}

/** A built-in that is missing is offered for install. */
async function choose({ services }: ChatSurface): Promise<string | undefined> {
  const picked = await pickAgent(services, "New Session");
  if (!picked || (!picked.installed && picked.agent.adapter && !(await installBuiltIn(picked.agent, services))))
    return undefined;
  await rememberAgent(picked.agent.name, services);
  return picked.agent.name;
}

function ownAgent({ agentName, services }: ChatSurface): AgentListing | undefined {
  return agentName === undefined ? undefined : findAgent(agentName, readSetup().settings, services.state);
}

/** For a step that the chat offers when the agent cannot go on. */
function thenRestart(act: (agent: AgentListing, services: Services) => Promise<boolean>): Command {
  return async (chat) => {
    const agent = ownAgent(chat);
    if (agent && (await act(agent, chat.services))) await restart(chat);
  };
}

/** The result counts at once for the chat's session with that agent. */
async function probe(chat: ChatSurface, agent: AgentListing): Promise<void> {
  if (!(await probeAgent(agent, chat.services))) return;
  const session = chat.conversation?.session;
  if (session?.agent.name !== agent.name) return;
  await (session.state === "closed" ? restart(chat) : session.reviewStanding());
}

function inSession(act: (conversation: Conversation) => Promise<void>): Command {
  return async (chat) => {
    if (!chat.conversation) await restart(chat);
    if (chat.conversation) await act(chat.conversation);
  };
}
