import bytes from "bytes";
import { admit } from "../agents/admission";
import { type Agent, resolveAgent } from "../agents/catalogue";

import { type Context, isRestrictive, type Override, type Profile } from "../policy/profile";
import type { Rule } from "../policy/rule";
import type { Folder } from "../policy/scope";
import { resolveProfile } from "../settings/profiles";
import { Refusal } from "../settings/refusal";
import type { McpServers, Settings } from "../settings/schema";
import { messageOf } from "../text/words";
import { openFolders, realFolder, scopeOf } from "../workspace/folders";

/** What a host reads from settings and flags. */
export interface Setup {
  settings: Settings;
  /** The first is the agent's working folder. */
  folders: readonly string[];
  overrides: readonly Override[];
  /** Allow rules that the person gave for this session alone. */
  sessionRules?: readonly Rule[];
  /** The profile that was asked for by name, if any. */
  profile?: string;
  /** The host's profile, for when no setting names one. */
  fallbackProfile: string;
  /** The digest of the agent's project config that the person has accepted, or true for whatever is there. */
  accepts?: string | boolean;
  /** API keys for the agent, by the name of their variable. */
  keys?: Record<string, string>;
  /** The person takes an agent that is not known to ask. */
  unverified?: boolean;
  /** The agent's session to take up, and whether to show the history that it replays. */
  resume?: { sessionId: string; replay?: boolean };
  /** The workspace's MCP servers, where the person has accepted them. */
  workspaceServers?: McpServers;
  /** The session is a probe, which admission does not stop. */
  probing?: boolean;
}

export interface Plan {
  agent: Agent;
  context: Context;
  takesUnverified: boolean;
  probing: boolean;
  resume: Setup["resume"];
  undo: { quota: number; maxFiles: number };
  retention: Settings["history"];
}

/** Throws a Refusal if the agent may not start like this. */
export function planSession(agentName: string, setup: Setup, state: string): Plan {
  const workspace = workspaceOf(setup);
  const context = contextOf(profileNameOf(agentName, setup), agentName, setup, workspace, state);
  const { settings, accepts, keys, unverified = false, probing = false } = setup;
  const cwd = (workspace[0] as Folder).realPath;
  const agent = resolveAgent(agentName, settings, {
    cwd,
    state,
    accepts,
    keys,
    guarded: guardedReads(context.profile),
    otherFolders: workspace.slice(1).map(({ realPath }) => realPath),
    mcpServers: { ...setup.workspaceServers, ...settings.mcpServers },
  });
  const { quota = "5GB", maxFiles = 1_000_000 } = settings.undo ?? {};
  if (!probing) admit(agent, context.profile);
  return {
    agent,
    context: forAgent(context, agent),
    takesUnverified: unverified,
    probing,
    resume: setup.resume,
    undo: { quota: Number(bytes(quota)), maxFiles },
    retention: settings.history,
  };
}

/** Adds what the agent's adapter knows: its scratch folders, and its tools that would skip the gate. */
export function forAgent(
  { profile, scope }: Context,
  { adapter, label, scratch }: Pick<Agent, "adapter" | "label" | "scratch">,
): Context {
  const tools = isRestrictive(profile) ? (adapter?.subagentTools ?? []) : [];
  const rules = tools.map(
    (tool): Rule => ({
      decision: "deny",
      tool,
      origin: `Gatehouse's adapter for ${label}`,
      why: "its sub-agents would skip the gate",
    }),
  );
  return {
    profile: { ...profile, rules: [...profile.rules, ...rules] },
    scope: scopeOf(scope.workspace, profile, scope.state, scratch),
  };
}

function guardedReads({ rules }: Profile): string[] {
  return rules.flatMap(({ decision, kind = "read", path }) =>
    decision !== "allow" && path && [kind].flat().includes("read") ? path : [],
  );
}

export function profileNameOf(agent: string | undefined, { profile, settings, fallbackProfile }: Setup): string {
  return profile ?? (settings.agents?.[agent ?? ""]?.profile || settings.defaultProfile || fallbackProfile);
}

/** The profile has only the rules that are for this agent and this workspace. */
export function contextOf(
  name: string,
  agent: string | undefined,
  setup: Setup,
  workspace: readonly Folder[],
  state: string,
): Context {
  const profile = resolveProfile(name, setup.settings, setup.overrides);
  const rules = [...(setup.sessionRules ?? []), ...profile.rules].flatMap((rule) => {
    if (rule.agent !== undefined && rule.agent !== agent) return [];
    if (rule.workspace === undefined) return rule;
    const real = realFolder(rule.workspace);
    return workspace.some(({ realPath }) => realPath === real) ? { ...rule, workspace: real as string } : [];
  });
  return { profile: { ...profile, rules }, scope: scopeOf(workspace, profile, state) };
}

export function workspaceOf({ folders }: Setup): Folder[] {
  if (folders.length === 0) throw new Refusal("No folder is open. An agent works only inside a workspace folder.");
  try {
    return openFolders(folders);
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}
