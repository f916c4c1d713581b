import { resolve } from "node:path";
import { CEILINGS } from "../policy/ceiling";
import type { Host } from "../session/host";
import type { Setup } from "../session/setup";
import { readSettingsFile } from "../settings/file";
import { Refusal } from "../settings/refusal";
import type { Settings } from "../settings/schema";
import { parseOverride, parseSettings, readRestriction } from "../settings/validate";
import { inert } from "../text/visible";

export interface SetupOptions {
  profile?: string;
  ceiling?: string[];
  path?: string[];
  cwd: string;
  settings?: string;
  acceptAgentConfig?: boolean;
  unverified?: boolean;
}

export interface AgentOptions extends SetupOptions {
  agent?: string;
  json?: boolean;
  verbose?: boolean;
}

export function agentNameOf({ agent }: AgentOptions, { settings }: Setup): string {
  const name = agent ?? settings.defaultAgent;
  if (!name) throw new Refusal("Name an agent with --agent. To see the gate at work, try --agent demo.");
  return name;
}

export function logOf({ verbose }: AgentOptions): Host["log"] {
  const log = (line: string): void => void process.stderr.write(`${inert(line)}\n`);
  return verbose ? { info: log, trace: (line) => log(line()) } : { info() {}, trace() {} };
}

export function onInterrupt(handle: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, handle);
  process.stdout.on("error", handle);
}

export function readSettings(file: string | undefined): Settings {
  return file === undefined ? {} : parseSettings(readSettingsFile(file), file);
}

export function readSetup(options: SetupOptions): Setup {
  const folder = resolve(options.cwd);

  const flags = [
    ...(options.ceiling ?? []).map((set) => ({ ceiling: Object.hasOwn(CEILINGS, set) ? set : set.split(/\s*,\s*/) })),
    ...(options.path ? [{ paths: options.path }] : []),
  ];
  return {
    settings: readSettings(options.settings),
    folders: [folder],
    overrides: [...readRestriction(folder), ...flags.map((flag) => parseOverride(flag, "the command line"))],
    profile: options.profile,
    fallbackProfile: "deny",
    accepts: options.acceptAgentConfig,
    unverified: options.unverified,
  };
}
