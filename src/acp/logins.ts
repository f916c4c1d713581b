import type { AuthMethod } from "@agentclientprotocol/sdk";
import * as z from "zod";

export interface Login {
  id: string;
  name: string;
  description?: string;
  /** It runs in a terminal: the agent's own program with these further arguments, or else `command`. */
  terminal?: { command?: string; args: string[]; env: Record<string, string> };
}

const run = z.object({ args: z.array(z.string()).default([]), env: z.record(z.string(), z.string()).default({}) });
const typed = run.extend({ type: z.literal("terminal") });
const named = z.object({ "terminal-auth": run.extend({ command: z.string() }) });

/** Before the protocol had terminal logins, agents put them in `_meta`, in two forms, and some still do. */
export function loginOf(method: AuthMethod): Login {
  const terminal =
    typed.safeParse(method).data ??
    named.safeParse(method._meta).data?.["terminal-auth"] ??
    typed.safeParse(method._meta).data;
  return { id: method.id, name: method.name, description: method.description ?? undefined, terminal };
}
