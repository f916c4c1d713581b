import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CEILINGS } from "../policy/ceiling";
import type { Host } from "../session/host";
import type { Setup } from "../session/setup";

import { Refusal } from "../settings/refusal";
import type { Settings } from "../settings/schema";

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

/** The validator takes as long to load as the rest of a check, so a run with nothing to validate does without it. */
const validator = (): Promise<typeof import("../settings/validate")> => import("../settings/validate");

export async function readSettings(file: string | undefined): Promise<Settings> {
  return file === undefined ? {} : (await validator()).readSettings(file);
}

export async function readSetup(options: SetupOptions): Promise<Setup> {
  const folder = resolve(options.cwd);

  const flags = [
    ...(options.ceiling ?? []).map((set) => ({ ceiling: Object.hasOwn(CEILINGS, set) ? set : set.split(/\s*,\s*/) })),
    ...(options.path ? [{ paths: options.path }] : []),
  ];
  const validate = flags.length > 0 || existsSync(join(folder, ".vscode")) ? await validator() : undefined;
  return {
    settings: await readSettings(options.settings),
    folders: [folder],
    overrides: validate
      ? [...validate.readRestriction(folder), ...flags.map((flag) => validate.parseOverride(flag, "the command line"))]
      : [],
    profile: options.profile,
    fallbackProfile: "deny",
    accepts: options.acceptAgentConfig,
    unverified: options.unverified,
  };
}
