import { isAbsolute } from "node:path";
import bytes from "bytes";
import ms from "ms";
import * as z from "zod";
import { KINDS } from "../policy/action";
import { CEILING_NAMES } from "../policy/ceiling";
import { POLICIES } from "../policy/profile";
import { parseWords } from "../policy/shell/parse";
import { visibleLines } from "../text/visible";

const name = z.string().min(1);

const glob = name
  .regex(/^(?![/~]|[A-Za-z]:|(.*\/)?\.\.(\/|$))/, "a glob is relative to the workspace folder, and stays inside it")
  .regex(/^(?!!)/, "a glob cannot be negated")
  .regex(/^(?!.*\\[^[\]{}()?])/, "a glob separates folders with /, also on Windows");

const folder = name.refine(
  (path) => isAbsolute(path) || /^~([\\/]|$)/.test(path),
  "a folder is an absolute path, or starts with ~/",
);

const size = z.string().regex(/^\d+(\.\d+)? ?[kKmMgG]?[bB]$/, "expected a size such as 1MB");

const ceiling = z
  .union([z.enum(CEILING_NAMES), z.array(z.enum(KINDS))], {
    error: `expected one of ${CEILING_NAMES.join(", ")}, or a list of these kinds: ${KINDS.join(", ")}`,
  })
  .describe("The kinds of action that can be approved at all, by the policy or by you: a named set, or a list.");

const paths = z.array(glob).describe("Changes are confined to these globs, relative to each workspace folder.");

const ruleFields = z
  .strictObject({
    tool: name.describe("The tool's whole name, in any letter case."),
    kind: z
      .union([z.enum(KINDS), z.array(z.enum(KINDS)).min(1)], {
        error: `expected one or a list of: ${KINDS.join(", ")}`,
      })
      .describe("One kind of action, or a list."),
    path: glob.describe(
      "A glob relative to the workspace folder. To allow, every location must match; to ask or deny, any.",
    ),
    except: z.array(glob).describe("Globs to which `path` does not apply."),
    command: name.describe("The first words of a command, such as `npm test`."),
    exact: z.boolean().describe("The command has these words and no more."),
    unless: z
      .array(name.regex(/^-./, "a flag starts with -"))
      .describe("Flags with which an allow rule does not apply."),
    host: name
      .regex(/^(\*\.)?([^\s/:*@]+|\[[\da-f:]+\])$/, "a host is a name such as example.com or *.example.com")
      .describe("A URL's host. `*.example.com` is every name below it."),
    agent: name.describe("Only for this agent."),
    workspace: folder.describe("Only in this workspace folder."),
    why: z.string().describe("Your reason, shown with the decision."),
  })
  .partial();

function rulesOf<const Decisions extends readonly ["ask", ...string[]]>(
  decisions: Decisions,
): z.ZodType<(z.infer<typeof ruleFields> & { decision: Decisions[number] })[]> {
  const rule = ruleFields
    .extend({ decision: z.enum(decisions).describe("Of the rules that match, the strictest wins.") })
    .superRefine((given, context) => {
      const [key, message] = ruleProblem(given) ?? [];
      if (key) context.addIssue({ code: "custom", path: [key], message });
    });
  return z.array(rule).describe("Rules, in any order. Every field that a rule has must match.");
}

/** A rule that could never match, or would match everything, is a mistake. */
function ruleProblem(rule: z.infer<typeof ruleFields> & { decision: string }): [string, string] | undefined {
  const { decision, tool, kind, path, except, command, exact, unless, host } = rule;
  if (decision === "allow" && !(tool || kind || path || command || host))
    return ["decision", "an allow rule needs a tool, kind, path, command or host"];
  if (decision === "allow" && path && command) return ["path", "an allow rule with a path never covers a command"];
  for (const [key, text] of Object.entries(decision === "allow" ? {} : { tool, path, command, host }))
    if (text && hasUnseen(text))
      return [key, `"${visibleLines(text)}" has a character that does not show, so it would not match`];
  if (exact && !command) return ["exact", "it needs a command"];
  if (except && !path) return ["except", "it needs a path"];
  if (unless && !(command && decision === "allow")) return ["unless", "it is for an allow rule with a command"];
  if (command && !exact && !parseWords(command))
    return ["command", "expected the first words of one command, with no wildcard, variable or operator"];
  return undefined;
}

/** A pasted no-break space, or a space at an end, would keep a guard from ever matching. */
function hasUnseen(text: string): boolean {
  return text !== text.trim() || visibleLines(text) !== text;
}

export const overrideSchema = z.strictObject({ ceiling, paths, rules: rulesOf(["ask", "deny"]) }).partial();

const terminal = z
  .strictObject({
    enabled: z.boolean().describe("Whether the agent may run commands through Gatehouse. Default: false."),
    allowedCommands: z
      .array(name.regex(/^[^\s/\\]+$/, "expected a program's file name"))
      .describe("The programs that it may run, by file name. Empty allows any."),
    outputLimit: size
      .refine((limit) => Number(bytes(limit)) <= 2 ** 26, "the most is 64MB")
      .describe("How much of a command's output is kept, from the end. Default: 1MB."),
    commandTimeout: z
      .string()
      .regex(/^\d+(\.\d+)? ?(ms|s|m|h)$/, "expected a time such as 30s or 5m")
      .refine(
        (time) => ms(time as ms.StringValue) > 0 && ms(time as ms.StringValue) <= ms("240h"),
        "it must be above 0, and at most 240h",
      )
      .describe("When a command is ended. Default: 5m."),
    maxConcurrent: z.int().min(1).describe("How many commands may run at once. Default: 8."),
  })
  .partial()
  .describe("The terminal that is lent to the agent.");

const profileSchema = z
  .strictObject({
    policy: z.enum(POLICIES).describe("How requests under the ceiling and in scope are answered. Default: deny."),
    ceiling,
    allowedTools: z.array(name).describe("Tools that `allowlist` and `ask` approve, by whole name in any letter case."),
    paths,
    rules: rulesOf(["ask", "allow", "deny"]),
    protect: z
      .record(
        glob.refine((text) => !hasUnseen(text), "it has a character that does not show"),
        z.union([z.boolean(), z.literal("changes"), z.null()], { error: 'expected true, "changes" or false' }),
      )
      .describe(
        'Files that are always asked about, by glob: true for reading and changing, "changes", or false to lift one.',
      ),
    terminal,
    sandbox: z
      .enum(["auto", "required", "off"])
      .describe("The operating system's sandbox around the agent. Default: auto, which is on where it works."),
    keyAgents: z
      .array(z.enum(["ssh", "gpg"]))
      .describe("Lets the sandbox reach your ssh or gpg agent, to push and to sign. The keys stay hidden."),
    readable: z
      .array(folder)
      .describe("Folders outside the workspace that may be read, and places that the sandbox would hide."),
    writable: z.array(folder).describe("Folders outside the workspace that may be read and changed."),
    filesystem: z.enum(["off", "read", "write"]).describe("The file access that is lent to the agent. Default: write."),
  })
  .partial();

const asksSchema = z
  .union(
    [
      z.enum(["always", "never"]),
      z
        .strictObject({
          mode: z.union([name, z.array(name).min(1)]),
          env: z.record(name, z.string()),
          options: z.record(name, z.string()),
        })
        .partial(),
    ],
    { error: 'expected "always", "never", or { "mode": ..., "env": { ... } }' },
  )
  .describe(
    "When the agent asks before it acts: always, never, or in a mode, with environment variables and with config options.",
  );

const agentSchema = z
  .strictObject({
    command: name.describe("The program that speaks ACP on its standard input and output."),
    args: z.array(z.string()).describe("Its arguments."),
    env: z.record(name, z.string().nullable()).describe("Environment variables to set. null removes one."),
    profile: name.describe("The profile for this agent. Default: gatehouse.defaultProfile."),
    mode: name.describe("The mode to start in. Default: the first that asks."),
    asks: asksSchema,
    state: z
      .array(folder)
      .describe(
        "The folders and files outside the workspace that it must write. The sandbox keeps the rest read-only.",
      ),
  })
  .partial();

const table = z.record(name, z.string());

export const mcpServerSchema = z.union(
  [
    z.strictObject({
      type: z.literal("stdio").optional(),
      command: name,
      args: z.array(z.string()).optional(),
      env: table.optional(),
    }),
    z.strictObject({ type: z.enum(["http", "sse"]).optional(), url: name, headers: table.optional() }),
  ],
  { error: 'expected { "command", "args", "env" } or { "url", "headers" }' },
);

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
    undo: z
      .strictObject({
        quota: size.describe("How much the snapshots of all workspaces may take. Default: 5GB."),
        maxFiles: z
          .int()
          .min(1)
          .describe("A workspace with more files that are not ignored has no undo. Default: 1,000,000."),
      })
      .partial()
      .describe("The snapshots that show and undo what each turn changed."),
    history: z
      .strictObject({
        maxAge: z
          .string()
          .regex(/^[1-9]\d{0,5} ?[dwy]$/, "expected days, weeks or years, such as 90d or 2y")
          .describe("Older decisions are deleted. Default: 2y."),
        maxSize: size.describe("Past this, the oldest decisions are deleted. Default: 2GB."),
      })
      .partial()
      .describe("How long the decisions of all workspaces are kept."),
    mcpServers: z.record(name, mcpServerSchema).describe("MCP servers by name, which every agent is given."),
    registry: z.string().describe("The URL of the ACP registry that Add Agent offers. If empty: the official one."),
    restrict: overrideSchema.describe("Narrows every profile. The only Gatehouse setting that a workspace can set."),
  })
  .partial();

export type Settings = z.infer<typeof settingsSchema>;
export type ProfileSettings = z.infer<typeof profileSchema>;
export type AgentSettings = z.infer<typeof agentSchema>;
export type Restriction = z.infer<typeof overrideSchema>;
export type McpServers = NonNullable<Settings["mcpServers"]>;
export type Asks = z.infer<typeof asksSchema>;
