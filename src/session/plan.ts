import bytes from "bytes";
import { admit } from "../agents/admission";
import { type Agent, resolveAgent } from "../agents/catalogue";
import { type Context, isRestrictive, type Profile } from "../policy/profile";
import type { Rule } from "../policy/rule";
import type { Folder } from "../policy/scope";
import type { Settings } from "../settings/schema";
import { scopeOf } from "../workspace/folders";
import { contextOf, profileNameOf, type Setup, workspaceOf } from "./setup";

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
