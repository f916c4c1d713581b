import type { AgentSettings } from "../settings/schema";
import type { Facts, ToolCall } from "./claim";

/** All that is peculiar to one built-in agent. */
export interface Adapter {
  label: string;
  description: string;
  /** What the user's entry of the same name is merged into. */
  defaults(cwd: string): AgentSettings;
  /** The command that installs the tested version. */
  install?: string;
  /** It writes the disk itself, and a lent write is only a copy of that. */
  writesItself?: boolean;
  /** Finds the facts where this agent keeps them. */
  facts?(call: ToolCall): Facts;
}
