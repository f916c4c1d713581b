import type { AgentSettings } from "../settings/schema";
import type { Needs } from "../workspace/sandbox/confinement";
import type { Facts, Fields, ToolCall } from "./claim";

/** All that is peculiar to one built-in agent. */
export interface Adapter {
  label: string;
  description: string;
  command: string;
  args: string[];
  /** Its npm package, at the version that was tested, and the major version of Node that it needs. */
  package?: { name: string; version: string; node?: number };
  /** The environment variables from which it takes an API key. */
  keys?: string[];
  /** The files and folders in a project through which it could stop asking or run code, relative to the project. */
  projectConfig?: string[];
  /** It writes the disk itself, and a lent write is only a copy of that. */
  writesItself?: boolean;
  /** It cannot create a file unless reading the missing file gives empty text. */
  readsMissingAsEmpty?: boolean;
  /** Tools that start sub-agents whose actions skip the gate. A restrictive profile denies them. */
  subagentTools?: string[];
  /** Variables that it sends with every lent command, and that change nothing of what runs. */
  harmlessVariables?: string[];
  /** Makes it ask. Throws a Refusal where that cannot be done. */
  prepare(situation: Situation): Preparation;
  /** Finds the facts where this agent keeps them. */
  facts?(call: ToolCall): Facts;
}

export interface Situation {
  cwd: string;
  home: string;
  /** The environment that the user gives it. */
  env: NodeJS.ProcessEnv;
  /** Whether the project has any of `projectConfig`, and whether the user has accepted that. */
  projectConfig: "absent" | "accepted" | "unaccepted";
  /** Globs, relative to the project, of the files that the gate would not let it read unasked. */
  guarded: string[];
  /** Writes a file of config to Gatehouse's state folder, and returns its path. */
  writeConfig(name: string, content: string): string;
}

export interface Preparation {
  /** When it asks. A variable of `env` that is named here cannot be undone by the user's settings. */
  asks: NonNullable<AgentSettings["asks"]>;
  env?: Record<string, string>;
  /** The variables of `env` into which it has merged the user's own value. */
  merges?: string[];
  /** Added after the arguments, also after ones that the user has set. */
  args?: string[];
  /** The `_meta` of `session/new`. */
  meta?: Fields;
  /** The project's instructions, for an agent that would not load them. They go with the first prompt. */
  instructions?: string;
  /** Its own folders for memory, plans and temporary files. They are in scope, and need no prompt. */
  scratch?: string[];
  /** What it needs of the sandbox. */
  needs?: Needs;
  /** What the user must be told: what still bypasses the gate, and what is lost. */
  notices?: string[];
  /** The same, for what the sandbox puts right. */
  unsandboxedNotices?: string[];
}
