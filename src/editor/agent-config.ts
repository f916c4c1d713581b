import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import type { AgentListing } from "../agents/catalogue";
import { findProjectConfig, type ProjectConfig } from "../agents/project";
import { briefText } from "../session/request-text";
import { shortPath } from "../text/words";
import type { Services } from "./services";
import { openPath, workingFolder, workspaceFolders } from "./workspace";

const MAX_OPENED = 10;
const SHOW = { title: "Show Files" };
const USE = { title: "Use It" };
const IGNORE = { title: "Ignore It" };

/** The agent's config in this workspace, if the person has accepted it as it is now. */
export function acceptedConfig(agent: AgentListing, { memory }: Services): ProjectConfig | undefined {
  const config = memory.keys().some((key) => key.startsWith(keyOf(agent, ""))) ? configOf(agent) : undefined;
  return config && memory.get(keyOf(agent, config.digest)) === true ? config : undefined;
}

/** Asks once for each content, or `again`. Resolves to the digest of what was accepted, or to false. */
export async function settleConfig(agent: AgentListing, { memory }: Services, again = false): Promise<string | false> {
  const config = configOf(agent);
  const warning =
    "It can run commands, such as hooks and MCP servers, that never pass the gate. Use it only if you trust it.";
  return config
    ? settle(
        config,
        keyOf(agent, config.digest),
        `Let ${agent.label} use its config in this workspace?`,
        warning,
        memory,
        again,
      )
    : false;
}

/** The same for the workspace's MCP servers. Resolves to their file, if it is accepted. */
export async function settleServers(services: Services, again = false): Promise<string | undefined> {
  const file = join(workingFolder(), ".vscode", "mcp.json");
  const find = (): ProjectConfig | undefined =>
    existsSync(file) ? findProjectConfig(workingFolder(), [join(".vscode", "mcp.json")]) : undefined;
  const config = find();
  const warning = "The agent starts or contacts them with no further question. Use them only if you trust them.";
  const accepted =
    config &&
    (await settle(
      config,
      `mcpServers.v1.${config.digest}`,
      "Give agents this workspace's MCP servers?",
      warning,
      services.memory,
      again,
    ));
  if (!accepted) return undefined;
  // The file may have changed while the question was open.
  return find()?.digest === accepted ? file : settleServers(services);
}

async function settle(
  config: ProjectConfig,
  key: string,
  question: string,
  warning: string,
  memory: vscode.Memento,
  again: boolean,
): Promise<string | false> {
  if (again || memory.get(key) === undefined) {
    const files = briefText({
      headline: "",
      warnings: [],
      facts: config.files.map((file) => ({ label: "File", value: shortPath(file, workingFolder()) })),
    });
    const detail = `${warning}\n\n${files}`;
    const picked = await vscode.window.showWarningMessage(question, { modal: true, detail }, SHOW, USE, IGNORE);
    if (picked === SHOW) for (const file of config.files.slice(0, MAX_OPENED)) await openPath(file, { preview: false });
    else if (picked) await memory.update(key, picked === USE);
  }
  return memory.get(key) === true && config.digest;
}

function configOf({ adapter }: AgentListing): ProjectConfig | undefined {
  return workspaceFolders().length > 0 ? findProjectConfig(workingFolder(), adapter?.projectConfig) : undefined;
}

/** The digest covers the files' paths, and so the workspace. */
function keyOf({ name }: AgentListing, digest: string): string {
  return `agentConfig.v1.${name}.${digest}`;
}
