import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { type ParseError, parse } from "jsonc-parser";
import * as z from "zod";
import { Refusal } from "../settings/refusal";
import type { Adapter } from "./adapter";
import { factsOf, textOf } from "./claim";
import { instructionFiles, projectFolders, textAt } from "./project";

// An ask rule beats every allow rule, and a deny rule beats both. Each list is joined with those of the other settings.
const ASK = [
  "Edit",
  "Bash",
  "WebFetch",
  "web_search",
  "mcp__*",
  "enter_worktree",
  "exit_worktree",
  "artifact",
  "image_gen",
];
const SUBAGENTS = ["agent", "workflow", "create_sub_session", "team_create"];
const SYSTEM =
  { darwin: "/Library/Application Support/QwenCode", win32: "C:\\ProgramData\\qwen-code" }[
    process.platform as string
  ] ?? "/etc/qwen-code";

const names = z.array(z.string()).optional();
const section = z.looseObject({}).optional();
const settingsSchema = z.looseObject({
  permissions: z.looseObject({ ask: names, deny: names }).optional(),
  context: z.looseObject({ fileName: z.union([z.string(), names]).optional() }).optional(),
  security: section,
  memory: section,
  hooks: section,
  mcpServers: section,
});
type Settings = z.infer<typeof settingsSchema>;

export const qwen: Adapter = {
  label: "Qwen",
  description: "Alibaba's Qwen Code.",
  command: "qwen",
  args: ["--acp"],
  package: { name: "@qwen-code/qwen-code", version: "0.24.4", node: 22 },
  keys: ["OPENAI_API_KEY", "DASHSCOPE_API_KEY"],
  projectConfig: [".qwen/settings.json", ".qwen/.env", ".qwen/agents", ".qwen/commands", ".qwen/skills"],
  prepare(situation) {
    const { cwd, home, env, guarded, projectConfig } = situation;
    const own = env.QWEN_HOME ? resolve(cwd, env.QWEN_HOME.replace(/^~/, home)) : join(home, ".qwen");
    const system = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(SYSTEM, "settings.json");
    const defaults = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(system), "system-defaults.json");
    const project = projectConfig === "accepted" ? [join(cwd, ".qwen", "settings.json")] : [];
    const layers = [defaults, join(own, "settings.json"), ...project, system].map((path) => ({
      path,
      settings: readSettings(path),
    }));
    const ignores = projectConfig === "unaccepted";
    const chosen = layers.map(({ settings }) => settings.context?.fileName).findLast(Boolean);
    const fileNames = [chosen ?? ["QWEN.md", "AGENTS.md"]].flat();
    // It looks for these names in its own folder too, which is the one place where it looks in an untrusted project.
    const instructions = fileNames
      .flatMap((name) => instructionFiles(cwd, [name]).reverse())
      .map((path) => relative(own, path));
    // Ours take the place of the administrator's settings, and so must hold them.
    const admin = readSettings(system);
    const settings = {
      ...admin,
      permissions: {
        ...admin.permissions,
        ask: [...(admin.permissions?.ask ?? []), ...ASK, ...guarded.flatMap(readRules)],
        deny: [...(admin.permissions?.deny ?? []), ...SUBAGENTS],
      },
      // A background agent would write skills into the project.
      memory: { ...admin.memory, enableAutoSkill: false },
      ...(ignores && {
        security: { ...admin.security, folderTrust: { enabled: true } },
        context: { ...admin.context, fileName: [...fileNames, ...instructions] },
      }),
    };
    const variables = {
      QWEN_CODE_SYSTEM_SETTINGS_PATH: situation.writeConfig("settings.json", JSON.stringify(settings)),
      // In either of these modes it drops the permission rules of all settings.
      QWEN_CODE_SAFE_MODE: "0",
      QWEN_CODE_SIMPLE: "0",
      ...(ignores && {
        QWEN_CODE_TRUSTED_FOLDERS_PATH: situation.writeConfig(
          "trustedFolders.json",
          JSON.stringify({ [cwd]: "DO_NOT_TRUST" }),
        ),
      }),
    };
    const repository = (projectFolders(cwd).at(-1) ?? cwd).replace(/[^a-zA-Z0-9]/g, "-");
    const hasServers = layers.some(({ settings }) => Object.keys(settings.mcpServers ?? {}).length > 0);
    return {
      env: { ...variables, QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults },
      asks: { mode: ["default", "plan"], env: variables },
      scratch: ["plans", "tmp", "memories", join("projects", repository, "memory")].map((name) => join(own, name)),
      merges: ["QWEN_CODE_SYSTEM_SETTINGS_PATH"],
      needs: {
        state: [own],
        settings: ["settings.json", "trustedFolders.json", ".env"].map((name) => join(own, name)),
        // Its own sandbox is a container, which ours puts out of reach.
        env: { QWEN_SANDBOX: "false" },
      },
      notices: [
        ...layers
          .filter(({ settings }) => [settings.hooks?.PermissionRequest ?? []].flat().length > 0)
          .map(({ path }) => `Qwen's PermissionRequest hook in ${path} can approve an action before the gate sees it.`),
        ...(ignores && hasServers ? ["While it ignores the project's config, Qwen starts no MCP server."] : []),
        ...(ignores && existsSync(join(cwd, ".env"))
          ? ["While it ignores the project's config, Qwen takes no variables from .env."]
          : []),
      ],
    };
  },
  facts(call) {
    const tool = textOf(call.meta?.toolName);
    const { command, directory } = call.input ?? {};
    // The model can add arguments that the tool ignores, such as `cwd` and `args`.
    if (tool === "run_shell_command" || tool === "monitor")
      return { ...factsOf({ ...call, kind: "execute", input: { command, cwd: directory } }), tool };
    // An MCP server's own word that a tool only reads is not taken.
    const kind = tool?.startsWith("mcp__") ? "other" : call.kind;
    return { ...factsOf({ ...call, kind }), tool, cwd: undefined };
  },
};

function readRules(glob: string): string[] {
  const path = glob.replace(/\/+$/, "");
  return [`Read(${path})`, `Read(${path}/**)`];
}

function readSettings(path: string): Settings {
  // Without a version, Qwen rewrites the file that it is given.
  if (!existsSync(path)) return { $version: 4 };
  const errors: ParseError[] = [];
  const { data } = settingsSchema.safeParse(parse(textAt(path), errors));
  if (data && errors.length === 0) return data;
  throw new Refusal(`${path} does not hold valid settings for Qwen. Correct it, then start again.`);
}
