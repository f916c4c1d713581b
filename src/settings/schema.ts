import { isAbsolute } from "node:path";
import * as z from "zod";
import { KINDS } from "../policy/action";
import { CEILING_NAMES } from "../policy/ceiling";
import { POLICIES } from "../policy/profile";

const name = z.string().min(1);

const glob = name
  .regex(/^(?![/~]|[A-Za-z]:|(.*\/)?\.\.(\/|$))/, "a glob is relative to the workspace folder, and stays inside it")
  .regex(/^(?!!)/, "a glob cannot be negated")
  .regex(/^(?!.*\\[^[\]{}()?])/, "a glob separates folders with /, also on Windows");

const folder = name.refine(
  (path) => isAbsolute(path) || /^~([\\/]|$)/.test(path),
  "a folder is an absolute path, or starts with ~/",
);

const ceiling = z
  .union([z.enum(CEILING_NAMES), z.array(z.enum(KINDS))], {
    error: `expected one of ${CEILING_NAMES.join(", ")}, or a list of these kinds: ${KINDS.join(", ")}`,
  })
  .describe("The kinds of action that can be approved at all, by the policy or by you: a named set, or a list.");

const paths = z.array(glob).describe("Changes are confined to these globs, relative to each workspace folder.");

export const overrideSchema = z.strictObject({ ceiling, paths }).partial();

const profileSchema = z
  .strictObject({
    policy: z.enum(POLICIES).describe("How requests under the ceiling and in scope are answered. Default: deny."),
    ceiling,
    allowedTools: z.array(name).describe("Tools that `allowlist` and `ask` approve, by whole name in any letter case."),
    paths,
    readable: z.array(folder).describe("Folders outside the workspace that may be read."),
    writable: z.array(folder).describe("Folders outside the workspace that may be read and changed."),
    filesystem: z.enum(["off", "read", "write"]).describe("The file access that is lent to the agent. Default: write."),
  })
  .partial();

const asksSchema = z
  .union(
    [
      z.enum(["always", "never"]),
      z.strictObject({ mode: z.union([name, z.array(name).min(1)]), env: z.record(name, z.string()) }).partial(),
    ],
    { error: 'expected "always", "never", or { "mode": ..., "env": { ... } }' },
  )
  .describe("When the agent asks before it acts: always, never, or in a mode and with environment variables.");

const agentSchema = z
  .strictObject({
    command: name.describe("The program that speaks ACP on its standard input and output."),
    args: z.array(z.string()).describe("Its arguments."),
    env: z.record(name, z.string().nullable()).describe("Environment variables to set. null removes one."),
    profile: name.describe("The profile for this agent. Default: gatehouse.defaultProfile."),
    mode: name.describe("The mode to start in. Default: the first that asks."),
    asks: asksSchema,
  })
  .partial();

/** Validates settings, and generates their JSON schema in package.json. */
export const settingsSchema = z
  .strictObject({
    agents: z
      .record(name, agentSchema.nullable())
      .describe("ACP agents by name. An entry with a built-in's name is merged into it, and null removes it."),
    defaultAgent: z.string().describe("The agent for a new session. If empty: ask once, then use the last one."),
    defaultProfile: z
      .string()
      .describe("The profile for an agent that names none. If empty: ask, and deny in the CLI."),
    profiles: z
      .record(name, profileSchema.nullable())
      .describe("Profiles by name. An entry with a built-in's name is merged into it, and null removes it."),
    restrict: overrideSchema.describe("Narrows every profile. The only Gatehouse setting that a workspace can set."),
  })
  .partial();

export type Settings = z.infer<typeof settingsSchema>;
export type ProfileSettings = z.infer<typeof profileSchema>;
export type AgentSettings = z.infer<typeof agentSchema>;
export type Asks = z.infer<typeof asksSchema>;
