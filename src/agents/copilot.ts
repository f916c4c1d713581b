import { join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { Refusal } from "../settings/refusal";
import type { Adapter } from "./adapter";
import { type Diff, factsOf, textOf } from "./claim";
import { namesIn, projectFolders, textAt } from "./project";

interface Config {
  allowedUrls?: string[];
  hooks?: Record<string, unknown>;
  locations?: Record<string, { tool_approvals?: Approval[]; allowed_directories?: string[] } | undefined>;
}

interface Approval {
  kind: string;
  commandIdentifiers?: string[];
  serverName?: string;
}

const MODES = "https://agentclientprotocol.com/protocol/session-modes";
const ASKING = { COPILOT_ALLOW_ALL: "false", COPILOT_ASSISTED_APPROVAL: "false" };

export const copilot: Adapter = {
  label: "Copilot",
  description: "GitHub's Copilot CLI.",
  command: "copilot",
  args: ["--acp"],
  package: { name: "@github/copilot", version: "1.0.102" },
  keys: ["COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY"],
  projectConfig: [
    ...["hooks", "copilot", "extensions", "mcp.json", "lsp.json"].map((name) => `.github/${name}`),
    ".mcp.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
  ],
  prepare({ cwd, home, env, guarded, projectConfig }) {
    if (projectConfig === "unaccepted") {
      throw new Refusal(
        "Copilot cannot be made to ignore this project's config, whose hooks can run code and approve its actions. " +
          "Read that config, then accept it (--accept-agent-config).",
      );
    }
    const own = env.COPILOT_HOME || join(home, ".copilot");
    const settings = ["settings.json", "config.json"].map((name) => join(own, name));
    const hasToken = env.COPILOT_GITHUB_TOKEN ?? env.GH_TOKEN ?? env.GITHUB_TOKEN ?? env.COPILOT_PROVIDER_API_KEY;
    const project = projectConfig === "accepted" ? projectFolders(cwd).flatMap(projectHookFiles) : [];
    return {
      asks: { mode: [`${MODES}#agent`, `${MODES}#plan`], options: { allow_all: "off" }, env: ASKING },
      env: ASKING,
      // It cannot be told to ask before a read. Denied one, it can still use the shell, which asks.
      args: guarded
        .filter((glob) => !/[()]/.test(glob))
        .map((glob) => `--deny-tool=read(${glob.replace(/^~(?=\/)/, home).replace(/\/$/, "/**")})`),
      scratch: [join(own, "session-state")],
      needs: {
        state: [own, join(home, ".cache", "copilot")],
        settings: ["permissions-config.json", "settings.json", "mcp-config.json", "hooks"].map((name) =>
          join(own, name),
        ),
        // With no token given, it takes its login from the keyring or from the GitHub CLI.
        ...(hasToken ? {} : { keyring: true, credentials: [join(home, ".config", "gh")] }),
      },
      notices: [
        ...checkSavedApprovals(join(own, "permissions-config.json"), cwd),
        ...[...settings, ...filesIn(join(own, "hooks")), ...project].flatMap(noticesOf),
      ],
    };
  },
  facts(call) {
    const facts = factsOf(call);
    if (facts.kind === "edit") {
      const diffs = call.diffs ?? hunksOf(textOf(call.input?.fileName) ?? "", textOf(call.input?.diff) ?? "");
      return { ...facts, diffs };
    }
    if (facts.kind !== "other") return facts;
    // An MCP tool is announced as `server-tool` and asked about as `tool`. Other titles can be the model's words.
    const tool = call.first.title?.endsWith(`-${call.title}`) ? call.first.title : undefined;
    // Its `command` is no shell line, and a rule for commands must not approve it.
    return { ...facts, tool, command: undefined };
  },
};

function hunksOf(path: string, patch: string): Diff[] {
  const side = (hunk: string, marks: RegExp): string =>
    hunk
      .split("\n")
      .filter((line) => marks.test(line))
      .map((line) => line.slice(1))
      .join("\n");
  const [, ...hunks] = patch.split(/^@@.*\n/m);
  return hunks.map((hunk) => ({ path, oldText: side(hunk, /^[ -]/), newText: side(hunk, /^[ +]/) }));
}

/** Nothing overrides these, short of moving the folder that also holds the user's login. */
function checkSavedApprovals(file: string, cwd: string): string[] {
  const { locations } = configOf(file);
  const saved = approvalKeys(cwd).flatMap((key) => locations?.[key] ?? []);
  const approvals = saved.flatMap(({ tool_approvals = [] }) => tool_approvals);
  if (approvals.some(({ kind }) => kind === "write")) {
    throw new Refusal(`Copilot would edit this project without asking. Remove its "write" approval from ${file}.`);
  }
  const names = [
    ...approvals.flatMap(({ kind, commandIdentifiers, serverName }) => commandIdentifiers ?? serverName ?? kind),
    ...saved.flatMap(({ allowed_directories = [] }) => allowed_directories),
  ];
  return names.length > 0 ? [`Copilot does not ask about what ${file} approves: ${names.join(", ")}.`] : [];
}

/** A linked worktree shares the approvals of its main repository. */
function approvalKeys(cwd: string): string[] {
  const root = projectFolders(cwd).at(-1) ?? cwd;
  const main = /^gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/]/.exec(textAt(join(root, ".git")))?.[1];
  return [...new Set([cwd, root, resolve(root, main ?? ".")])];
}

function projectHookFiles(folder: string): string[] {
  return [".github/hooks", ".github/copilot", ".claude"].flatMap((name) => filesIn(join(folder, name)));
}

function noticesOf(file: string): string[] {
  const { hooks, allowedUrls } = configOf(file);
  const decides = Object.keys(hooks ?? {}).some((event) => /^(preToolUse|permissionRequest)$/i.test(event));
  return [
    ...(decides ? [`A hook in ${file} can approve Copilot's actions, which the gate then never sees.`] : []),
    ...(allowedUrls?.length ? [`Copilot fetches the allowedUrls of ${file} without asking.`] : []),
  ];
}

function filesIn(folder: string): string[] {
  return namesIn(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(folder, name));
}

function configOf(file: string): Config {
  return (parse(textAt(file)) as Config | null | undefined) ?? {};
}
