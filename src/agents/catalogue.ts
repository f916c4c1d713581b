import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { version } from "../../package.json";
import { Refusal } from "../settings/refusal";
import type { AgentSettings, McpServers, Settings } from "../settings/schema";
import { realFolder } from "../workspace/folders";
import { hashOf } from "../workspace/hash";
import type { Launch } from "../workspace/process-tree";
import type { Needs } from "../workspace/sandbox/confinement";
import { writeStateFile } from "../workspace/state";
import type { Adapter } from "./adapter";
import { BUILT_IN } from "./built-in";
import type { Fields } from "./claim";
import { findProjectConfig, type ProjectConfig } from "./project";

/** An agent, ready to start in one folder. */
export interface Agent extends Pick<AgentSettings, "mode" | "asks"> {
  name: string;
  label: string;
  launch: Launch;
  /** The arguments without those that the adapter adds for a session. */
  baseArgs: readonly string[];
  meta?: Fields;
  otherFolders: string[];
  mcpServers: McpServers;
  instructions?: string;
  scratch: string[];
  needs: Needs;
  notices: string[];
  unsandboxedNotices: string[];
  /** The project config that it is started with. */
  accepted?: ProjectConfig;
  /** The project has config for it that is not accepted. */
  ignored: boolean;
  /** Stands for all that decides whether it asks, but for its version. */
  fingerprint: string;
  adapter?: Adapter;
}

export interface AgentListing {
  name: string;
  label: string;
  description: string;
  command?: string;
  adapter?: Adapter;
}

export interface Surroundings {
  cwd: string;
  state: string;
  /** The digest of the project config that the user has accepted, or true for whatever is there. */
  accepts?: string | boolean;
  guarded?: string[];
  otherFolders?: string[];
  mcpServers?: McpServers;
  /** API keys, by the name of their variable. */
  keys?: Record<string, string>;
}

export function listAgents(settings: Settings, state: string): AgentListing[] {
  const names = new Set([...Object.keys(settings.agents ?? {}), ...BUILT_IN.keys()]);
  return [...names]
    .filter((name) => settings.agents?.[name] !== null)
    .map((name) => {
      const adapter = BUILT_IN.get(name);
      const command = settings.agents?.[name]?.command ?? (adapter && builtInCommand(name, adapter, state));
      return {
        name,
        label: adapter?.label ?? name,
        description: adapter?.description ?? command ?? "",
        command,
        adapter,
      };
    });
}

export function findAgent(name: string, settings: Settings, state: string): AgentListing {
  const agents = listAgents(settings, state);
  const listing = agents.find((agent) => agent.name === name);
  if (listing) return listing;
  throw new Refusal(
    `There is no agent "${name}" in gatehouse.agents. There are: ${agents.map((agent) => agent.name).join(", ")}.`,
  );
}

export function installFolder(name: string, state: string): string {
  return join(state, "agents", encodeURIComponent(name));
}

export function resolveAgent(
  name: string,
  settings: Settings,
  { cwd, state, accepts, guarded = [], keys, otherFolders = [], mcpServers = {} }: Surroundings,
): Agent {
  const { label, command, adapter } = findAgent(name, settings, state);
  if (!command) throw new Refusal(`gatehouse.agents.${name}.command is missing. Set it to the agent's program.`);
  const given = settings.agents?.[name] ?? {};
  const config = findProjectConfig(cwd, adapter?.projectConfig);
  const accepted = accepts === true || accepts === config?.digest ? config : undefined;
  const compose = (added?: Record<string, string>): NodeJS.ProcessEnv => {
    const variables = Object.entries({ ...process.env, PWD: cwd, ...keys, ...added, ...given.env });
    return Object.fromEntries(variables.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  };
  const env = compose();
  const prepared = adapter?.prepare({
    cwd,
    home: env.HOME ?? homedir(),
    env,
    guarded,
    projectConfig: accepted ? "accepted" : config ? "unaccepted" : "absent",
    // Named by content, so that sessions with different config do not overwrite each other's.
    writeConfig: (file, content) =>
      writeStateFile(join(state, "config", name, hashOf(content).slice(0, 16), file), content),
  });
  const merged = (prepared?.merges ?? [])
    .filter((variable) => given.env?.[variable] !== null)
    .map((variable) => [variable, prepared?.env?.[variable]]);
  const baseArgs = given.args ?? adapter?.args ?? [];

  return {
    name,
    label,
    launch: {
      command,
      args: [...baseArgs, ...(prepared?.args ?? [])],
      cwd,
      env: { ...compose(prepared?.env), ...Object.fromEntries(merged) },
    },
    baseArgs,
    mode: given.mode,
    asks: given.asks ?? prepared?.asks,
    meta: prepared?.meta,
    otherFolders,
    mcpServers,
    instructions: prepared?.instructions,
    scratch: prepared?.scratch ?? [],
    needs: {
      ...prepared?.needs,
      state: [...(prepared?.needs?.state ?? []), ...(given.state ?? []).flatMap((path) => realFolder(path) ?? [])],
    },
    notices: prepared?.notices ?? [],
    unsandboxedNotices: prepared?.unsandboxedNotices ?? [],
    ignored: config !== undefined && !accepted,
    accepted,
    fingerprint: fingerprintOf(command, given, accepted, adapter),
    adapter,
  };
}

export function fingerprintOf(
  command: string | undefined,
  given: AgentSettings,
  accepted?: ProjectConfig,
  adapter?: Adapter,
): string {
  const env = Object.entries(given.env ?? {}).sort(([a], [b]) => a.localeCompare(b));
  // An adapter is part of the launch, and changes with Gatehouse.
  return hashOf(
    JSON.stringify([command, given.args, env, given.mode, given.asks, accepted?.digest, adapter && version]),
  );
}

/** The copy that Gatehouse installed is the tested version, so it comes before one on PATH. */
function builtInCommand(name: string, { command }: Adapter, state: string): string {
  const installed = join(installFolder(name, state), "node_modules", ".bin", command);
  return existsSync(installed) ? installed : command;
}
