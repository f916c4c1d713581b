import type { Kind } from "../policy/action";
import { check as checkFacts, checkLines } from "../session/check";
import { contextOf, profileNameOf, workspaceOf } from "../session/setup";
import { stateFolder } from "../workspace/state";
import { printJson } from "./output";
import { readSetup, type SetupOptions } from "./setup";

export interface CheckOptions extends SetupOptions {
  agent?: string;
  kind?: Kind;
  tool?: string;
  location?: string[];
  command?: string;
  url?: string;
  json?: boolean;
}

export async function check(options: CheckOptions): Promise<void> {
  const { agent, tool, command, url, location: paths = [] } = options;
  const kind = options.kind ?? (command !== undefined ? "execute" : url !== undefined ? "fetch" : "other");
  const setup = await readSetup(options);
  const context = contextOf(profileNameOf(agent, setup), agent, setup, workspaceOf(setup), stateFolder());
  const result = checkFacts({ tool, kind, command, url, paths }, context);
  if (options.json) return printJson({ type: "check", ...result });
  const { verdict, steps } = checkLines(result);
  process.stdout.write(`${[verdict, ...steps].join("\n  ")}\n`);
}
