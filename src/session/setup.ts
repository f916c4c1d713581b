import type { Context, Override } from "../policy/profile";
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
