import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { Refusal } from "../settings/refusal";
import type { Adapter, Situation } from "./adapter";
import { factsOf } from "./claim";
import { cloudCredentials } from "./cloud";
import { instructionFiles, projectFolders } from "./project";

type Permission = Record<string, string | Record<string, string>>;
type Rule = [tool: string, pattern: string, action: string];

interface Rules {
  permission?: string | Permission;
  tools?: Record<string, boolean>;
}

interface Config extends Rules {
  agent?: Record<string, Rules | undefined>;
  /** The older name of `agent`, which is merged over it. */
  mode?: Record<string, Rules | undefined>;
  instructions?: string[];
  plugin?: unknown[];
  plugins?: unknown[];
}

const FILES = ["opencode.json", "opencode.jsonc"];
const UNASKED = ["read", "glob", "list", "lsp", "skill", "todowrite", "question", "invalid"];
const ASKED = ["edit", "bash", "grep", "webfetch", "websearch", "external_directory"];
// Our rules come after OpenCode's own, and would otherwise let its plan mode edit.
const PLAN: Config = { agent: { plan: { permission: { edit: "deny" } } } };

export const opencode: Adapter = {
  label: "OpenCode",
  description: "The open-source agent, with the model that you set up in it.",
  command: "opencode",
  args: ["acp"],
  package: { name: "opencode-ai", version: "1.19.5" },
  keys: ["OPENCODE_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"],
  projectConfig: [...FILES, ".opencode"],
  writesItself: true,
  prepare(situation) {
    const { cwd, home, env, projectConfig } = situation;
    if (projectConfig === "unaccepted") refusePlugins(cwd, home);
    const { folders, files } = configPaths(situation);
    const content = configOf(env.OPENCODE_CONFIG_CONTENT);
    const written = folders.flatMap(markdownAgents);
    const configs = [...files.map((file) => configOf(readFileSync(file, "utf8"))), ...written.map(asConfig), content];
    const general = [...configs, { permission: configOf(env.OPENCODE_PERMISSION) as Permission }].flatMap(rulesOf);
    const ours = baseRules(situation);
    const agents = overrideAgents([PLAN, ...configs], content, (rules) => tighten(ours, [...general, ...rules]));
    const ignores = projectConfig !== "accepted";
    // Ignoring a project's config also drops its instructions.
    const restored = ignores ? instructionFiles(cwd, ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]) : [];
    const instructions = [...(content.instructions ?? []), ...restored];
    const merged = { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...content, ...agents, instructions }) };
    const required = {
      // No mode of OpenCode asks; only these permissions make it.
      OPENCODE_PERMISSION: JSON.stringify(tighten(ours, general)),
      ...(ignores && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
      ...(configs.some((config) => agentsWithRules(config).length > 0) && merged),
    };
    const data = join(env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");
    return {
      asks: { env: required },
      // It serves its sessions on a local port, where any program could otherwise answer its questions.
      env: { ...merged, ...required, OPENCODE_SERVER_PASSWORD: randomUUID() },
      scratch: [join(data, "plans"), join(data, "tool-output")],
      merges: ["OPENCODE_CONFIG_CONTENT"],
      needs: {
        state: [data, configFolder(home, env), join(env.XDG_STATE_HOME || join(home, ".local", "state"), "opencode")],
        settings: ["config.json", ...FILES, "agent", "agents", "plugin", "plugins", "tool", "tools"].map((name) =>
          join(configFolder(home, env), name),
        ),
        credentials: cloudCredentials(situation, /^OPENCODE_CONFIG_CONTENT$/, files),
      },
      notices: written
        .filter(({ header }) => /\b(deny|false)\b/.test(header))
        .map(({ file }) => `OpenCode asks about what ${file} denies, since that file's permissions are overridden.`),
    };
  },
  facts(call) {
    // Before it acts outside the project, it asks once more for the same call, with the kind `other`.
    const kind = call.kind === "other" ? call.first.kind : call.kind;
    // A call is announced with its tool's name as the title. A request that comes first has another title.
    const announced = call.first.input?.command === undefined && /^[\w-]+$/.test(call.first.title ?? "");
    // A patch's `filepath` is a list in words. Its locations name each file.
    const input = call.locations && call.input?.files ? { ...call.input, filepath: undefined } : call.input;
    const facts = factsOf({ ...call, kind, input });
    const tool = announced ? call.first.title : undefined;
    // An MCP tool's `command` is no shell line, and a rule for commands must not approve it.
    return { ...facts, tool, command: tool && facts.kind === "other" ? undefined : facts.command };
  },
};

/** OpenCode loads a project's plugins even when it is told to ignore the project's config. */
function refusePlugins(cwd: string, home: string): void {
  const roots = projectFolders(cwd).filter((folder) => folder !== home);
  const inside = (names: string[]): string[] =>
    roots.flatMap((root) => names.map((name) => join(root, name))).filter(existsSync);
  const listing = inside([...FILES, ...FILES.map((name) => join(".opencode", name))]).filter((file) => {
    const { plugin, plugins } = configOf(readFileSync(file, "utf8"));
    return [plugin ?? [], plugins ?? []].flat().length > 0;
  });
  const [found] = [...inside([".opencode/plugin", ".opencode/plugins"]), ...listing];
  if (!found) return;
  throw new Refusal(
    `OpenCode cannot be made to ignore the plugins in ${found}, which run code. ` +
      "Read them, then accept this project's config (--accept-agent-config).",
  );
}

function baseRules({ guarded, home, env }: Situation): Rule[] {
  const skills = [configFolder(home, env), join(home, ".claude"), join(home, ".agents")];
  // Its only wildcards are `*` and `?`, and paths are relative to a folder above ours. Asking too often is safe.
  const secrets = guarded.map((glob) =>
    glob
      .replace(/^(\*\*|~|\.)?\//, "")
      .replace(/\*\*\/?|\{.*\}|\[.*\]/g, "*")
      .replace(/\/$/, ""),
  );
  const patterns = secrets.flatMap((name) => [name, `*/${name}`, `${name}/*`, `*/${name}/*`]);
  return [
    ...ASKED.map((tool): Rule => [tool, "*", "ask"]),
    ...UNASKED.map((tool): Rule => [tool, "*", "allow"]),
    ...patterns.map((pattern): Rule => ["read", pattern, "ask"]),
    ...skills.map((folder): Rule => ["external_directory", join(folder, "skills", "*"), "allow"]),
  ];
}

/**
 * The last rule that matches wins, and a merge leaves a key in the place where the user wrote it. So our keys are
 * spelled `edit *`, which matches just what `edit` does but is new, and comes last. The user's rules are repeated
 * there with `ask` for `allow`, so that what they deny stays denied.
 */
function tighten(ours: Rule[], users: Rule[]): Permission {
  const first = users.findIndex(([, , action]) => action !== "allow");
  const kept = first < 0 ? [] : users.slice(first);
  const tools = new Set(["*", ...kept.map(([tool]) => tool).filter((tool) => !ours.some(([own]) => own === tool))]);
  const permission: Permission = {};
  for (const tool of [...tools, ...ASKED, ...UNASKED]) {
    const actions = new Map([["*", "ask"]]);
    for (const rule of [...ours, ...kept].filter(([name]) => matches(name, tool))) {
      const [, pattern, action] = rule;
      if (pattern === "*") actions.clear();
      actions.delete(pattern);
      actions.set(pattern, action === "allow" && !ours.includes(rule) ? "ask" : action);
    }
    permission[`${tool} *`] = Object.fromEntries(actions);
  }
  // A sub-agent's questions never reach the client.
  delete permission["task *"];
  return { ...permission, "task *": "deny" };
}

function matches(wildcard: string, tool: string): boolean {
  return new RegExp(`^${wildcard.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`).test(tool);
}

/** An agent's own rules come after the general ones, so each agent that has some gets ours again. */
function overrideAgents(configs: Config[], content: Config, permit: (rules: Rule[]) => Permission): Config {
  const result = { agent: { ...content.agent }, mode: { ...content.mode } };
  for (const name of new Set(configs.flatMap(agentsWithRules))) {
    const rules = configs.flatMap(({ agent, mode }) => [agent?.[name], mode?.[name]].flatMap(rulesOf));
    const section = configs.some(({ mode }) => mode?.[name]) ? result.mode : result.agent;
    section[name] = { ...section[name], tools: undefined, permission: permit(rules) };
  }
  return result;
}

function agentsWithRules({ agent, mode }: Config): string[] {
  const entries = [...Object.entries(agent ?? {}), ...Object.entries(mode ?? {})];
  return entries.filter(([, rules]) => rules?.permission ?? rules?.tools).map(([name]) => name);
}

function rulesOf(rules: Rules | undefined): Rule[] {
  const spelledOut = <T>(value: string | Record<string, T> | undefined): [string, T | string][] =>
    typeof value === "string" ? [["*", value]] : Object.entries(value ?? {});
  const switches = Object.entries(rules?.tools ?? {}).map(
    ([tool, on]): Rule => [["write", "patch"].includes(tool) ? "edit" : tool, "*", on ? "allow" : "deny"],
  );
  const permissions = spelledOut(rules?.permission).flatMap(([tool, actions]) =>
    spelledOut(actions).map(([pattern, action]): Rule => [tool, pattern, action]),
  );
  return [...switches, ...permissions];
}

function configFolder(home: string, env: NodeJS.ProcessEnv): string {
  return join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
}

/** In the order in which OpenCode merges them. */
function configPaths({ cwd, home, env, projectConfig }: Situation): { folders: string[]; files: string[] } {
  const own = configFolder(home, env);
  const project = projectConfig === "accepted" ? projectFolders(cwd) : [];
  const more = [...[...project, home].map((folder) => join(folder, ".opencode")), env.OPENCODE_CONFIG_DIR || []].flat();
  const filesIn = (folder: string): string[] => FILES.map((name) => join(folder, name));
  const files = [
    join(own, "config.json"),
    ...filesIn(own),
    env.OPENCODE_CONFIG ?? "",
    ...[...[...project].reverse(), ...more].flatMap(filesIn),
  ];
  return { folders: [own, ...more], files: files.filter(existsSync) };
}

function configOf(text = ""): Config {
  return (parse(text) as Config | null | undefined) ?? {};
}

interface MarkdownAgent {
  file: string;
  name: string;
  header: string;
}

/** The agents defined in Markdown whose front matter may allow something. */
function markdownAgents(folder: string): MarkdownAgent[] {
  const roots = ["agent", "agents", "mode", "modes"].map((name) => join(folder, name)).filter(existsSync);
  return roots.flatMap((root) =>
    readdirSync(root, { recursive: true, encoding: "utf8" }).flatMap((path) => {
      const file = join(root, path);
      if (!path.endsWith(".md") || !existsSync(file)) return [];
      const header = readFileSync(file, "utf8").split(/^---/m)[1] ?? "";
      const name = /^name:\s*["']?(.*?)["']?\s*$/m.exec(header)?.[1] ?? path.slice(0, -3).replaceAll("\\", "/");
      const allows = /\b(permission|tools)\b[\s\S]*\b(allow|true)\b/i.test(header);
      return allows ? [{ file, name, header }] : [];
    }),
  );
}

function asConfig({ name }: MarkdownAgent): Config {
  return { agent: { [name]: { permission: {} } } };
}
