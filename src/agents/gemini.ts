import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { parse } from "jsonc-parser";
import { braceExpand } from "minimatch";
import * as z from "zod";

import type { Adapter, Situation } from "./adapter";
import { factsOf } from "./claim";
import { cloudCredentials } from "./cloud";
import { instructionFiles, instructionText, textAt } from "./project";

type PolicyRule = Record<string, string | number | string[] | undefined>;

const SHELL = "run_shell_command";
const READERS = ["read_file", "grep_search"];
const HARMLESS = [...READERS, "glob", "list_directory"];
// A rule with no pattern is waived for the commands that Gemini thinks safe, such as `cat`.
const ASK = { decision: "ask_user", argsPattern: "." };
const SYSTEM =
  { darwin: "/Library/Application Support/GeminiCli", win32: "C:\\ProgramData\\gemini-cli" }[
    process.platform as string
  ] ?? "/etc/gemini-cli";

const names = z.array(z.string()).optional().catch(undefined);
const settingsSchema = z.object({
  tools: z.object({ allowed: names, core: names, confirmationRequired: names }).optional().catch(undefined),
  mcp: z.object({ allowed: names }).optional().catch(undefined),
  mcpServers: z.record(z.string(), z.object({ trust: z.unknown().optional() }).catch({})).catch({}),
  context: z
    .object({ fileName: z.union([z.string(), names]) })
    .optional()
    .catch(undefined),
  policyPaths: names,
  adminPolicyPaths: names,
});
type Settings = z.infer<typeof settingsSchema>;
const folderTable = z.record(z.string(), z.string()).catch({});
const mcpCall = z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) });

export const gemini: Adapter = {
  label: "Gemini",
  description: "Google's Gemini CLI.",
  command: "gemini",
  args: ["--acp"],
  package: { name: "@google/gemini-cli", version: "0.72.0" },
  keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
  projectConfig: [".gemini/settings.json", ".gemini/.env", ".gemini/policies", ".gemini/agents", ".gemini/commands"],
  readsMissingAsEmpty: true,
  prepare(situation) {
    const { cwd, env, guarded, projectConfig } = situation;
    const home = env.GEMINI_CLI_HOME || situation.home;
    const own = join(home, ".gemini");
    const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, "settings.json");
    const layers = [
      env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json"),
      join(own, "settings.json"),
      ...(projectConfig === "accepted" ? [join(cwd, ".gemini", "settings.json")] : []),
      system,
    ].map((path) => settingsSchema.parse(readJson(path)));
    const policiesIn = (paths: string[]): string[] =>
      paths.flatMap((path) => policyFiles(resolve(cwd, path.replace(/^~(?=[/\\]|$)/, home))));
    const chosen = layers.flatMap(({ policyPaths = [] }) => policyPaths);
    const policies = [
      policyOf(layers, guarded),
      // `--policy` replaces the user's policies, so they are passed on, with their deny rules and in their order.
      ...policiesIn(chosen.length > 0 ? chosen : [join(own, "policies")]).map((path) => asking(textAt(path))),
    ];
    const admin = policiesIn([join(SYSTEM, "policies"), ...layers.flatMap((layer) => layer.adminPolicyPaths ?? [])]);
    const { trust, notices, untrusted } = trustOf(situation, home, layers);
    const named = ["GEMINI.md", ...layers.flatMap(({ context }) => context?.fileName ?? [])];
    // The tool itself skips the question for these, whatever a policy says.
    const trustedServers = layers.flatMap(({ mcpServers }) =>
      Object.keys(mcpServers).filter((name) => mcpServers[name]?.trust),
    );
    return {
      args: policies.flatMap((policy) => ["--policy", situation.writeConfig("policy.toml", policy)]),
      env: trust,
      instructions: untrusted ? instructionText(instructionFiles(cwd, named).reverse(), cwd, guarded) : undefined,
      asks: { mode: ["default", "plan"], env: projectConfig === "unaccepted" ? trust : {} },
      scratch: tempFolders(own, cwd),
      needs: {
        state: [own],
        settings: ["settings.json", "policies", "trustedFolders.json", "extensions", ".env"].map((name) =>
          join(own, name),
        ),
        credentials: cloudCredentials(situation, /^GOOGLE_GENAI_USE_/, [join(own, "settings.json")]),
        keyring: !env.GEMINI_API_KEY,
        // Its own sandbox is a container, which ours puts out of reach.
        env: { GEMINI_SANDBOX: "false" },
      },
      notices: [
        ...notices,
        ...(projectConfig === "unaccepted" ? [] : trustedServers).map(
          (name) =>
            `The tools of the MCP server "${name}" run past the gate. Remove its "trust" from Gemini's settings.`,
        ),
        ...admin
          .filter((path) => /decision\W*allow/.test(textAt(path)))
          .map((path) => `What Gemini's admin policy ${path} allows runs without asking, past the gate.`),
      ],
    };
  },
  facts(call) {
    const mcp = mcpCall.safeParse(call.meta?.["gemini-cli"]).data?.mcp;
    const tool = mcp ? `mcp__${mcp.server_name}__${mcp.tool_name}` : /^(.+?)__/.exec(call.id)?.[1];
    const facts = { ...factsOf(call), tool };
    if (mcp) return { ...facts, kind: "other" };
    if (tool === SHELL) return { ...facts, command: call.title, cwd: folderIn(call.output ?? "") };
    return tool === "web_fetch" ? { ...facts, url: urlIn(call.title ?? "") } : facts;
  },
};

/** The text is `[in FOLDER] (DESCRIPTION) [background]`. The model writes both, so only one way to split it may exist. */
function folderIn(text: string): string | undefined {
  if (text.startsWith("[current working directory ")) return undefined;
  return /^\[in ([^\]]+)\](?: \((?!.*\] \().*\))?$/s.exec(text)?.[1] ?? "";
}

/** Empty unless the title holds the whole prompt, and that has one URL. A title that shows a `url` hides the prompt. */
function urlIn(title: string): string {
  const prompt = /^Processing URLs and instructions from prompt: "(.*)"$/s.exec(title)?.[1] ?? "";
  const [url = "", ...others] = prompt.split(/\s+/).filter((word) => word.includes("://"));
  return others.length > 0 || prompt.endsWith("...") ? "" : url;
}

/** The highest priority wins. Each ask sits just above the allow that it undoes, so that what was denied stays denied. */
function policyOf(layers: Settings[], guarded: string[]): string {
  const guards = (toolName: string | string[], priority: number): PolicyRule[] =>
    guarded
      .flatMap((glob) => braceExpand(glob))
      .map((glob) => ({ ...ASK, toolName, priority, argsPattern: patternOf(glob) }));
  const undo = (entries: string[] | undefined, priority: number): PolicyRule[] =>
    (entries ?? []).flatMap((entry) => {
      const [, name = entry, prefix] = /^([\w-]+)\((.*)\)$/.exec(entry) ?? [];
      if (HARMLESS.includes(name)) return READERS.includes(name) ? guards(name, priority) : [];
      const toolName = name === "ShellTool" ? SHELL : name;
      return toolName === SHELL && prefix
        ? { toolName, priority, decision: ASK.decision, commandPrefix: prefix }
        : { ...ASK, toolName, priority };
    });
  const server = (mcpName: string, priority: number): PolicyRule => ({ ...ASK, toolName: "*", mcpName, priority });
  const rules: PolicyRule[] = [
    // A sub-agent's questions do not reach the client.
    { toolName: "invoke_agent", decision: "deny", priority: 999 },
    { toolName: [SHELL], decision: "deny", priority: 1, modes: ["plan"] },
    { ...ASK, toolName: [SHELL, "write_file", "replace", "web_fetch", "google_web_search"], priority: 0 },
    server("*", 0),
    ...guards(READERS, 0),
    ...layers.flatMap(({ tools, mcp }) => [
      ...undo(tools?.confirmationRequired, 351),
      ...undo(tools?.allowed, 301),
      ...undo(tools?.core, 251),
      ...(mcp?.allowed ?? []).map((name) => server(name, 101)),
    ]),
  ];
  const lines = (rule: PolicyRule): string[] =>
    Object.entries(rule).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return rules.flatMap((rule) => ["[[rule]]", ...lines(rule), ""]).join("\n");
}

/** Matches, in a tool's arguments as JSON, a path that holds the glob's last name. Gemini takes RE2 with no nested quantifier. */
function patternOf(glob: string): string {
  const name = glob.split("/").findLast((part) => /[^*]/.test(part)) ?? "*";
  const pattern = name.replace(/\[.+?\]|\*+|\\?./gu, (token) =>
    /^[*?[]/.test(token) ? '[^"/]*' : token.replace(/^\\/, "").replace(/[$()*+.?[\\\]^{|}]/, "\\$&"),
  );
  return String.raw`(?i)"(?:file_path|dir_path|include_pattern)":(?:"|"[^"]*[/\\@ ])${pattern}["/\\ ]`;
}

/** A policy file with each allow turned into an ask. */
function asking(policy: string): string {
  return policy
    .replace(/(decision["']?\s*=\s*["']+)allow/g, "$1ask_user")
    .split(/^(?=\s*\[\[)/m)
    .map((rule) =>
      /argsPattern|commandPrefix|commandRegex/.test(rule)
        ? rule
        : rule.replace(/^[ \t]*decision\W+ask_user/m, 'argsPattern = "."\n$&'),
    )
    .join("");
}

/** One switch, the folder's trust, loads a project's config, its `.env` and its instructions, and any MCP server. */
function trustOf(
  { cwd, env, projectConfig }: Situation,
  home: string,
  layers: Settings[],
): { trust: Record<string, string>; notices: string[]; untrusted?: boolean } {
  const hasServers = layers.some(({ mcpServers }) => Object.keys(mcpServers).length > 0);
  if (projectConfig === "unaccepted") {
    const notices = [
      ...(hasServers ? ["starts no MCP server"] : []),
      ...(existsSync(join(home, ".gemini", ".env")) ? ["does not load ~/.gemini/.env"] : []),
    ].map((loss) => `While it ignores the project's config, Gemini ${loss}.`);
    return { trust: { GEMINI_CLI_TRUST_WORKSPACE: "false" }, notices, untrusted: true };
  }
  const trusted = { trust: { GEMINI_CLI_TRUST_WORKSPACE: "true" }, notices: [] };
  if (projectConfig === "accepted") return trusted;
  if (env.GEMINI_CLI_TRUST_WORKSPACE) return { trust: {}, notices: [] };
  const table = readJson(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(home, ".gemini", "trustedFolders.json"));
  const levels = Object.entries(folderTable.parse(table))
    .filter(([folder, level]) =>
      join(cwd, sep).startsWith(join(level === "TRUST_PARENT" ? dirname(folder) : folder, sep)),
    )
    .map(([, level]) => level);
  // Nobody has accepted a `.env`, and its variables could run code. The user's own choice in Gemini then stands.
  if (!levels.includes("DO_NOT_TRUST") && !hasEnvFile(cwd, home)) return trusted;
  const untrusted = levels.length === 0 || levels.includes("DO_NOT_TRUST");
  const notice =
    "Gemini starts MCP servers here only once you trust this folder in Gemini itself, which also loads the project's .env.";
  return { trust: {}, notices: levels.length === 0 && hasServers ? [notice] : [], untrusted };
}

function hasEnvFile(folder: string, home: string): boolean {
  if (folder === home) return false;
  if ([".env", ".gemini/.env"].some((name) => existsSync(join(folder, name)))) return true;
  return dirname(folder) !== folder && hasEnvFile(dirname(folder), home);
}

/** Only this project's: `tmp/bin` holds programs that Gemini runs. */
function tempFolders(own: string, cwd: string): string[] {
  const slug = basename(cwd)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  const name = folderTable.parse(readJson(join(own, "projects.json")).projects)[cwd] ?? slug;
  return /^[\w-]+$/.test(name) && name !== "bin" ? [join(own, "tmp", name)] : [];
}

function policyFiles(path: string): string[] {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const files = isFolder ? readdirSync(path).map((name) => join(path, name)) : [path];
  return files.filter((file) => file.endsWith(".toml"));
}

function readJson(path: string): Record<string, unknown> {
  return z
    .looseObject({})
    .catch({})
    .parse(parse(textAt(path)));
}
