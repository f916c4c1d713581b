import { join } from "node:path";
import type { Kind } from "../policy/action";
import { Refusal } from "../settings/refusal";
import type { Needs } from "../workspace/sandbox/confinement";
import type { Adapter, Situation } from "./adapter";
import { type Diff, type Fields, factsOf, textOf } from "./claim";
import { cloudCredentials } from "./cloud";
import { namesIn, textAt } from "./project";

const PLUGINS = ".agents/plugins";
const SUBAGENT_TOOLS = ["delegate", "orchestrator__start_agent", "orchestrator__send_message", "execute_typescript"];

// Goose gives every call the kind `other`.
const TOOL_KINDS = new Map<string, Kind>([
  ["shell", "execute"],
  ["write", "edit"],
  ["edit", "edit"],
  ["read", "read"],
  ["read_image", "read"],
  ["tree", "search"],
  ["analyze", "search"],
  ["todo__todo_write", "think"],
]);

export const goose: Adapter = {
  label: "Goose",
  description: "The open-source agent, with the provider that you set up in it.",
  command: "goose",
  args: ["acp"],
  package: { name: "@aaif/goose-acp", version: "1.50.0" },
  keys: ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY", "OPENROUTER_API_KEY"],
  projectConfig: [PLUGINS],
  subagentTools: SUBAGENT_TOOLS,
  harmlessVariables: ["AGENT_SESSION_ID"],
  prepare(situation) {
    const ignoring = situation.projectConfig === "unaccepted" ? withoutProjectPlugins(situation) : {};
    return {
      // `smart_approve` lets a model choose what to ask about. `chat` has no tools.
      asks: { mode: ["approve", "chat"], env: ignoring },
      env: { GOOSE_MODE: "approve", ...ignoring },
      notices: checkSavedAllows(situation),
      needs: needsOf(situation),
    };
  },
  facts(call) {
    const { input = {} } = call;
    const meta = call.first.meta?.goose as { toolCall?: Fields } | undefined;
    const tool = textOf(meta?.toolCall?.toolName);
    const image = tool === "read_image" ? textOf(input.source) : undefined;
    if (image && /^https?:/i.test(image)) return { tool, kind: "fetch", title: call.title, url: image, paths: [] };
    const kind = TOOL_KINDS.get(tool ?? "") ?? "other";
    const facts = factsOf({ ...call, name: tool, kind, locations: image ? [image] : call.locations });
    return {
      ...facts,
      // An MCP tool's `command` is no shell line, and a rule for commands must not approve it.
      command: kind === "execute" ? facts.command : undefined,
      diffs: kind === "edit" ? [diffOf(input)] : undefined,
    };
  },
};

function needsOf(situation: Situation): Needs {
  const { home, env } = situation;
  const config = configFolder(situation);
  const data = [
    env.XDG_DATA_HOME || join(home, ".local", "share"),
    env.XDG_STATE_HOME || join(home, ".local", "state"),
  ];
  return {
    state: env.GOOSE_PATH_ROOT ? [env.GOOSE_PATH_ROOT] : [config, ...data.map((folder) => join(folder, "goose"))],
    settings: ["config.yaml", "permission.yaml"].map((name) => join(config, name)),
    credentials: cloudCredentials(situation, /^GOOSE_PROVIDER$/, [join(config, "config.yaml")]),
    keyring: !env.GOOSE_DISABLE_KEYRING,
  };
}

function diffOf({ path, before, after, content }: Fields): Diff {
  const oldText = textOf(before) ?? null;
  return { path: textOf(path) ?? "", oldText, newText: textOf(oldText === null ? content : after) ?? "" };
}

/** Plugins start hooks and MCP servers unasked. The variable replaces the `plugins` table of the user's config. */
function withoutProjectPlugins({ cwd, home, env }: Situation): Record<string, string> {
  const own = join(env.GOOSE_PATH_ROOT ?? home, PLUGINS);
  // Goose would save our table into the user's config on finding a plugin that the table does not list.
  if (entriesOf(own).length > 0) {
    throw new Refusal(
      `Goose cannot ignore this project's plugins in ${PLUGINS} while you have your own in ${own}. ` +
        "Read the project's plugins, then accept them (--accept-agent-config).",
    );
  }
  const table = entriesOf(join(cwd, PLUGINS)).map((plugin) => [plugin, { enabled: false }]);
  return { PLUGINS: JSON.stringify(Object.fromEntries(table)) };
}

function entriesOf(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name));
}

/** Nothing overrides permission.yaml, short of moving the folder that also holds the user's provider and keys. */
function checkSavedAllows(situation: Situation): string[] {
  const file = join(configFolder(situation), "permission.yaml");
  const tools = alwaysAllowed(textAt(file));
  const grave = tools.filter((tool) => ["shell", "write", "edit", ...SUBAGENT_TOOLS].includes(tool));
  if (grave.length > 0) {
    throw new Refusal(
      `Goose would use ${grave.join(", ")} without asking. Remove that from user.always_allow in ${file}.`,
    );
  }
  return tools.length > 0
    ? [`Goose uses these tools without asking, as ${file} allows them: ${tools.join(", ")}.`]
    : [];
}

function configFolder({ home, env }: Situation): string {
  if (env.GOOSE_PATH_ROOT) return join(env.GOOSE_PATH_ROOT, "config");
  if (process.platform === "win32") return join(env.APPDATA ?? home, "Block", "goose", "config");
  return join(env.XDG_CONFIG_HOME || join(home, ".config"), "goose");
}

/** The file is two levels of keys over lists of names, so its words tell enough, in block or in flow style. */
function alwaysAllowed(yaml: string): string[] {
  const tools: string[] = [];
  let [section, list] = ["", ""];
  for (const [, word = "", colon] of yaml.replace(/#.*|["']/g, "").matchAll(/(\w[\w.-]*)( *:)?/g)) {
    if (!colon && section === "user" && list === "always_allow") tools.push(word);
    if (!colon) continue;
    if (["always_allow", "ask_before", "never_allow"].includes(word)) list = word;
    else section = word;
  }
  return tools;
}
