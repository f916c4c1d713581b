import { admit } from "../agents/admission";
import { type Agent, resolveAgent } from "../agents/catalogue";
import type { Context } from "../policy/decide";
import type { Override } from "../policy/profile";
import type { Folder } from "../policy/scope";
import { resolveProfile } from "../settings/profiles";
import { Refusal } from "../settings/refusal";
import type { Settings } from "../settings/schema";
import { messageOf } from "../text/words";
import { openFolders, scopeOf } from "../workspace/folders";

/** What a host reads from settings and flags. */
export interface Setup {
  settings: Settings;
  /** The first is the agent's working folder. */
  folders: readonly string[];
  overrides: readonly Override[];
  /** The profile that was asked for by name, if any. */
  profile?: string;
  /** The host's profile, for when no setting names one. */
  fallbackProfile: string;
}

export interface Plan {
  agent: Agent;
  context: Context;
}

/** Throws a Refusal if the agent may not start like this. */
export function planSession(agentName: string, setup: Setup, state: string): Plan {
  const workspace = workspaceOf(setup);
  const agent = resolveAgent(agentName, setup.settings, (workspace[0] as Folder).realPath);
  const name = setup.profile ?? (agent.profile || setup.settings.defaultProfile || setup.fallbackProfile);
  const context = contextOf(name, setup, workspace, state);
  admit(agent, context.profile);
  return { agent, context };
}

export function contextOf(profileName: string, setup: Setup, workspace: readonly Folder[], state: string): Context {
  const profile = resolveProfile(profileName, setup.settings, setup.overrides);
  return { profile, scope: scopeOf(workspace, profile, state) };
}

export function workspaceOf({ folders }: Setup): Folder[] {
  if (folders.length === 0) throw new Refusal("No folder is open. An agent works only inside a workspace folder.");
  try {
    return openFolders(folders);
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}
