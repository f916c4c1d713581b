import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import type { Kind } from "../policy/action";

import { parseWords } from "../policy/shell/parse";
import { Refusal } from "../settings/refusal";

import type { Adapter, Situation } from "./adapter";
import { type Facts, type Fields, factsOf, type ToolCall, textOf } from "./claim";
import { cloudCredentials } from "./cloud";
import { instructionText, isAmong, namesIn, projectFolders, textAt } from "./project";

// Codex's own limit. It also keeps the text within what one environment variable can hold.
const MAX_INSTRUCTIONS = 32 * 1024;

const table = z.record(z.string(), z.unknown());

export const codex: Adapter = {
  label: "Codex",
  description: "OpenAI's coding agent.",
  command: "codex-acp",
  args: [],
  package: { name: "@agentclientprotocol/codex-acp", version: "2.14.1" },
  keys: ["CODEX_API_KEY", "OPENAI_API_KEY"],
  projectConfig: [".codex"],
  prepare(situation) {
    const { cwd, home, env, projectConfig } = situation;
    const own = env.CODEX_HOME ?? join(home, ".codex");
    const folders = projectFolders(cwd);
    const layers = [own, ...(projectConfig === "accepted" ? folders.map((folder) => join(folder, ".codex")) : [])];
    const toml = layers.map((layer) => textAt(join(layer, "config.toml"))).join("\n");
    const given = givenConfig(env.CODEX_CONFIG);
    const servers = [...toml.matchAll(/^\s*\[mcp_servers\."?([\w-]+)"?\]/gm)].map(([, name]) => name);
    const config: Fields = {
      ...given,
      // Whether a sub-agent's questions reach the client is not known.
      features: { ...tableOf(given.features), multi_agent: false, multi_agent_v2: false },
      agents: { ...tableOf(given.agents), enabled: false },
      ...Object.fromEntries(servers.map((name) => [`mcp_servers.${name}.default_tools_approval_mode`, "prompt"])),
    };
    const notices = [...new Set(layers)].flatMap(bypassesIn);
    // Distrust also drops AGENTS.md, so it is kept for a project that has config.
    if (projectConfig !== "absent") {
      const trust = { trust_level: projectConfig === "accepted" ? "trusted" : "untrusted" };
      config.projects = { ...tableOf(given.projects), ...Object.fromEntries(folders.map((path) => [path, trust])) };
    }
    const restored = projectConfig === "unaccepted" ? instructions(situation) : "";
    if (restored) {
      config.developer_instructions = [textOf(given.developer_instructions), restored].filter(Boolean).join("\n\n");
      if (/^\s*developer_instructions\s*=/m.test(toml))
        notices.push("This project's AGENTS.md takes the place of your developer_instructions for Codex.");
    }
    const asking = { CODEX_CONFIG: JSON.stringify(config) };
    return {
      asks: { mode: "read-only", env: asking },
      env: { ...asking, INITIAL_AGENT_MODE: "read-only" },
      merges: ["CODEX_CONFIG"],
      notices,
      unsandboxedNotices: exposedSecrets(situation),
      needs: {
        state: [own],
        settings: ["config.toml", "rules", "hooks.json"].map((name) => join(own, name)),
        credentials: cloudCredentials(situation, /^CODEX_(?!CONFIG)/, [join(own, "config.toml")]),
        // Its commands then all come to the gate, and run in our sandbox alone.
        withoutNesting:
          'Note from the client: your own sandbox cannot start here. Run every command with sandbox_permissions "require_escalated".',
        keyring: /credentials_store\s*=\s*["'](keyring|auto)/.test(toml),
      },
    };
  },
  facts(call) {
    const facts = factsOf(call);
    const [server, tool] = [textOf(call.input?.server), textOf(call.input?.tool)];
    // An MCP tool comes as `execute`, with no command.
    if (server && tool) return { ...facts, tool: `mcp__${server}__${tool}`, kind: "other" };
    if (facts.kind === "edit") return { ...facts, tool: "apply_patch", ...kindsOfPatch(call) };
    if (facts.command === undefined) return facts;
    // A command's locations are Codex's guess, unless it asks for access to them.
    const paths = call.input?.additionalPermissions ? facts.paths : [];
    return { ...facts, tool: call.name ?? "exec_command", command: unquoted(facts.command, facts.cwd), paths };
  },
};

/** A patch is always reported as an edit. A deleted file has a diff to nothing, and a moved one only at its new path. */
function kindsOfPatch({ diffs = [], locations = [] }: ToolCall): Pick<Facts, "kind" | "alsoKinds"> {
  const edited = new Set(diffs.map(({ path }) => path));
  const moves = edited.size > 0 && locations.some((path) => !edited.has(path));
  const kinds = diffs.map(({ oldText, newText }): Kind => (oldText && newText === "" ? "delete" : "edit"));
  const [kind = "edit", ...alsoKinds] = new Set<Kind>([...(moves ? ["move" as const] : []), ...kinds.sort()]);
  return { kind, alsoKinds };
}

/** Codex takes its own `bash -lc` off a command, but leaves the quotes on where they are of mixed kinds. */
function unquoted(command: string, cwd = ""): string {
  const [word, another] = /^['"]/.test(command) ? (parseWords(command) ?? []) : [];
  return word === undefined || another !== undefined || existsSync(resolve(cwd, word)) ? command : word;
}

function instructions({ cwd, guarded }: Situation): string {
  const folders = projectFolders(cwd).reverse();
  const files = folders.flatMap(
    (folder) => ["AGENTS.override.md", "AGENTS.md"].map((name) => join(folder, name)).find(existsSync) ?? [],
  );
  return instructionText(files, cwd, guarded).slice(0, MAX_INSTRUCTIONS);
}

function bypassesIn(folder: string): string[] {
  const config = join(folder, "config.toml");
  const rules = namesIn(join(folder, "rules"))
    .filter((name) => name.endsWith(".rules"))
    .map((name) => join(folder, "rules", name));
  const having = (files: string[], pattern: RegExp): string[] =>
    files.filter((file) => pattern.test(textAt(file).replace(/^\s*#.*/gm, "")));
  return [
    // A rule that names no decision allows.
    ...having(rules, /prefix_rule\s*\((?!(?:(?!prefix_rule)[^])*decision\s*=\s*["'](?:prompt|forbidden))/).map(
      (file) => `Codex runs the commands that ${file} allows without asking, and outside its sandbox.`,
    ),
    ...having([config], /\bapproval_mode\s*=\s*["'](?!prompt)/).map(
      (file) => `Codex may use the tools that have an approval_mode in ${file} without asking.`,
    ),
    ...having([config, join(folder, "hooks.json")], /\bPermissionRequest\b/).map(
      (file) => `A PermissionRequest hook in ${file} can answer Codex's questions in place of the gate.`,
    ),
  ];
}

/** Codex can be denied a file, but then a command that was approved cannot read it either, nor leave the sandbox. */
function exposedSecrets({ cwd, guarded }: Situation): string[] {
  const names = namesIn(cwd).filter(
    (name) => isAmong(guarded, name) && !/\.(example|sample|template|dist)$/.test(name),
  );
  return names.length > 0 ? [`Codex reads files without asking, protected ones too: ${names.join(", ")}.`] : [];
}

function givenConfig(text: string | undefined): Fields {
  try {
    return table.parse(JSON.parse(text || "{}"));
  } catch {
    throw new Refusal("CODEX_CONFIG is not a JSON object. Correct it, or unset it.");
  }
}

function tableOf(value: unknown): Fields {
  return table.safeParse(value).data ?? {};
}
