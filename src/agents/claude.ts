import { readdirSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { braceExpand } from "minimatch";
import * as z from "zod";

import { relativeTo } from "../policy/scope";
import { realPath } from "../workspace/real-path";
import type { Adapter, Situation } from "./adapter";
import { factsOf } from "./claim";
import { cloudCredentials } from "./cloud";
import { isAmong, projectFolders, textAt } from "./project";

// An ask rule beats every allow rule, and Claude's own list of harmless commands.
const ASK = `Write Edit NotebookEdit Bash PowerShell Monitor WebFetch WebSearch EnterWorktree ExitWorktree Artifact
  RemoteTrigger CronCreate Workflow mcp__*`.split(/\s+/);

// A request does not name the folder that an earlier `cd` left the shell in.
const ENV = { CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1" };

const userSettings = z.object({
  hooks: z.object({ PermissionRequest: z.array(z.unknown()).optional() }).optional(),
  permissions: z
    .object({ allow: z.array(z.string()).optional(), additionalDirectories: z.array(z.string()).optional() })
    .optional(),
});

export const claude: Adapter = {
  label: "Claude",
  description: "Anthropic's coding agent.",
  command: "claude-agent-acp",
  args: [],
  package: { name: "@agentclientprotocol/claude-agent-acp", version: "0.117.1", node: 22 },
  keys: ["ANTHROPIC_API_KEY"],
  projectConfig: [
    ".mcp.json",
    ...["settings.json", "settings.local.json", "hooks", "agents", "commands", "skills"].map(
      (name) => `.claude/${name}`,
    ),
  ],
  prepare(situation) {
    const { cwd, home, env, guarded } = situation;
    const own = env.CLAUDE_CONFIG_DIR ?? join(home, ".claude");
    const accepted = situation.projectConfig === "accepted";
    const folders = projectFolders(cwd);
    const settingsFiles = [
      join(own, "settings.json"),
      ...(accepted ? folders : []).flatMap((folder) =>
        ["settings.json", "settings.local.json"].map((name) => join(folder, ".claude", name)),
      ),
    ];
    const options = {
      settingSources: accepted ? ["user", "project", "local"] : ["user"],
      allowDangerouslySkipPermissions: false,
      settings: {
        env: ENV,
        permissions: { ask: [...ASK, ...guarded.flatMap((glob) => readRules(glob, cwd))] },
        sandbox: { autoAllowBashIfSandboxed: false },
        useAutoModeDuringPlan: false,
      },
    };
    const temp = join(env.CLAUDE_CODE_TMPDIR ?? "/tmp", `claude-${process.getuid?.()}`, slug(cwd));
    return {
      asks: { mode: ["default", "plan"], env: ENV },
      env: ENV,
      meta: { claudeCode: { options }, ...(accepted ? {} : { systemPrompt: { append: instructions(situation) } }) },
      scratch: [join(own, "projects", slug(folders.at(-1) ?? cwd), "memory"), join(own, "plans"), temp],
      needs: {
        state: [own, join(home, ".claude.json"), ...(env.CLAUDE_CODE_TMPDIR ? [dirname(temp)] : [])],
        settings: ["settings.json", "settings.local.json", "hooks", "agents", "commands", "skills"].map((name) =>
          join(own, name),
        ),
        credentials: cloudCredentials(situation, /^CLAUDE_CODE_USE_/, [join(own, "settings.json")]),
      },
      notices: [...new Set(settingsFiles)].flatMap(bypassesIn),
    };
  },
  facts(call) {
    // Monitor runs a command under the kind `other`.
    const runs = ["Bash", "PowerShell", "Monitor"].includes(call.name ?? "") && call.input?.command !== undefined;
    // A command's locations are Claude's guess. The gate reads the command itself.
    if (runs) return { ...factsOf({ ...call, kind: "execute", diffs: [] }), paths: [] };
    // An MCP tool's `command` or `cwd` means whatever its server says.
    if (call.name?.startsWith("mcp__")) return factsOf({ ...call, input: { url: call.input?.url } });
    const notebook = call.name === "NotebookEdit";
    return factsOf(notebook ? { ...call, kind: "edit", input: { path: call.input?.notebook_path } } : call);
  },
};

/** Claude's patterns are those of .gitignore, without braces, and start with two slashes where they are absolute. */
function readRules(glob: string, cwd: string): string[] {
  return braceExpand(glob).map((each) => {
    const pattern = each.replace(/^\.\/|\/$/g, "");
    if (isAbsolute(pattern)) return `Read(/${pattern})`;
    return pattern.startsWith("~/") ? `Read(${pattern})` : `Read(/${cwd.replace(/[\\[\]*?]/g, "\\$&")}/${pattern})`;
  });
}

/** Claude drops a project's instructions with its settings. */
function instructions({ cwd, guarded }: Situation): string {
  const folders = projectFolders(cwd).reverse();
  const root = folders[0] ?? cwd;
  const named = (names: string[]): string[] => folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const own = named(["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"]).filter(isFile);
  const rules = named([".claude/rules"]).flatMap(markdownIn);
  const files = new Set([...(own.length > 0 ? own : named(["AGENTS.md"])), ...rules]);
  const texts = new Map<string, string>();
  for (const file of files) {
    const real = realPath(file);
    // A link or an import must not carry a secret to the model.
    const inside = real ? relativeTo(root, real) : undefined;
    if (!real || !inside || texts.has(real) || !isFile(real)) continue;
    if (isAmong(guarded, relativeTo(cwd, real) ?? inside)) continue;
    const text = textAt(real);
    texts.set(real, text);
    for (const [, name = ""] of text.matchAll(/(?:^|\s)@(\S+)/g)) files.add(resolve(dirname(file), name));
  }
  return [
    ...[...texts].map(([file, text]) => `The project's instructions in ${file}:\n\n${text}`),
    "Before you work in a subfolder of the project, read its CLAUDE.md, if it has one.",
  ].join("\n\n");
}

function bypassesIn(file: string): string[] {
  const { hooks, permissions } = readSettings(file);
  const readsMore =
    permissions?.additionalDirectories?.length ||
    permissions?.allow?.some((rule) => /^Read($|\((\/|~|\.\.))/.test(rule));
  return [
    ...(hooks?.PermissionRequest?.length
      ? [`A PermissionRequest hook in ${file} can answer Claude's questions in place of the gate.`]
      : []),
    ...(readsMore ? [`${file} lets Claude read outside the workspace without asking.`] : []),
  ];
}

function readSettings(file: string): z.infer<typeof userSettings> {
  try {
    return userSettings.parse(JSON.parse(textAt(file)));
  } catch {
    return {};
  }
}

function markdownIn(folder: string): string[] {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
    return names.filter((name) => name.endsWith(".md")).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function slug(folder: string): string {
  return folder.replace(/[^a-zA-Z0-9]/g, "-");
}
