import { Refusal } from "../settings/refusal";
import type { AgentSettings, Settings } from "../settings/schema";
import type { Launch } from "../workspace/process-tree";
import type { Adapter } from "./adapter";
import { demo } from "./demo";
import { opencode } from "./opencode";

const BUILT_IN = new Map<string, Adapter>(Object.entries({ opencode, demo }));

export interface Agent extends Pick<AgentSettings, "mode" | "asks"> {
  name: string;
  label: string;
  launch: Launch;
  adapter?: Adapter;
}

export interface AgentListing {
  name: string;
  label: string;
  description: string;
}

export function listAgents(settings: Settings): AgentListing[] {
  const names = new Set([...Object.keys(settings.agents ?? {}), ...BUILT_IN.keys()]);
  return [...names]
    .filter((name) => settings.agents?.[name] !== null)
    .map((name) => ({
      name,
      label: BUILT_IN.get(name)?.label ?? name,
      description: BUILT_IN.get(name)?.description ?? settings.agents?.[name]?.command ?? "",
    }));
}

export function resolveAgent(name: string, settings: Settings, cwd: string): Agent {
  const agents = listAgents(settings);
  const listing = agents.find((agent) => agent.name === name);
  if (!listing) {
    const names = agents.map((agent) => agent.name).join(", ");
    throw new Refusal(`There is no agent "${name}" in gatehouse.agents. There are: ${names}.`);
  }
  const adapter = BUILT_IN.get(name);
  const defaults = adapter?.defaults(cwd);
  const given = settings.agents?.[name];
  const { command, args = [], mode, asks } = { ...defaults, ...given };
  if (!command) throw new Refusal(`gatehouse.agents.${name}.command is missing. Set it to the agent's program.`);
  const variables = Object.entries({ ...process.env, PWD: cwd, ...defaults?.env, ...given?.env });
  const env = Object.fromEntries(variables.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  return { name, label: listing.label, launch: { command, args, cwd, env }, mode, asks, adapter };
}
