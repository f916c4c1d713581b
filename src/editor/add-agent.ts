import * as vscode from "vscode";
import { BUILT_IN } from "../agents/built-in";
import { type AgentListing, installFolder } from "../agents/catalogue";
import { install } from "../agents/install";
import { type Distribution, fetchRegistry, OFFICIAL_REGISTRY, type RegistryAgent } from "../agents/registry";
import type { AgentSettings } from "../settings/schema";
import { visible } from "../text/visible";
import { agentItems } from "./choose-agent";
import { pickText } from "./plain-text";
import { withProgress } from "./report";
import type { Services } from "./services";
import { readSetup } from "./setup";

/** Resolves to the name of an agent that is ready to start, if the person chose one. */
export async function addAgent(services: Services): Promise<string | undefined> {
  const more = { label: "$(cloud) More Agents…", description: "fetches the ACP registry", alwaysShow: true };
  const picked = await vscode.window.showQuickPick(
    [
      ...agentItems(services).flatMap((item) => (item.agent.adapter?.package ? { ...item, detail: undefined } : [])),
      more,
    ],
    {
      title: "Add Agent",
      placeHolder: "Choose an agent to install or to start",
      ignoreFocusOut: true,
    },
  );
  if (!picked) return undefined;
  if (!("agent" in picked)) return addFromRegistry(services);
  return picked.installed || (await installBuiltIn(picked.agent, services)) ? picked.agent.name : undefined;
}

export async function installBuiltIn({ name, label, adapter }: AgentListing, { state }: Services): Promise<boolean> {
  if (!adapter?.package) return false;
  const { name: id, version, node } = adapter.package;
  const distribution: Distribution = { type: "npm", package: `${id}@${version}`, args: [], env: {} };
  const needs = node ? ` It needs Node ${node} or later on your PATH.` : "";
  return (
    (await installWithConsent(
      label,
      distribution,
      installFolder(name, state),
      `This is the tested version.${needs}`,
    )) !== undefined
  );
}

async function addFromRegistry({ state }: Services): Promise<string | undefined> {
  const { registry, agents: own = {} } = readSetup().settings;
  const listed = await withProgress("Fetching the ACP registry", ({ signal }) =>
    fetchRegistry(registry || OFFICIAL_REGISTRY, signal),
  );
  const items = listed
    ?.filter((agent) => !isBuiltIn(agent) && !Object.hasOwn(own, agent.id))
    .map((agent) => ({
      agent,
      label: pickText(agent.name),
      description: pickText(agent.version),
      detail: pickText(agent.description),
    }));
  const agent =
    items &&
    (await vscode.window.showQuickPick(items, { title: "ACP Registry", matchOnDetail: true, ignoreFocusOut: true }))
      ?.agent;
  if (!agent) return undefined;
  const note = "Gatehouse has not tested this agent, and offers to probe it before it starts.";
  const entry = await installWithConsent(agent.name, agent.distribution, installFolder(agent.id, state), note);
  if (!entry) return undefined;
  const agents = { ...readSetup().settings.agents, [agent.id]: entry };
  await vscode.workspace.getConfiguration("gatehouse").update("agents", agents, vscode.ConfigurationTarget.Global);
  return agent.id;
}

function isBuiltIn({ id, distribution }: RegistryAgent): boolean {
  const names = [...BUILT_IN.values()].flatMap((adapter) => adapter.package?.name ?? []);
  return (
    BUILT_IN.has(id) ||
    (distribution.type === "npm" && names.some((name) => `${distribution.package}@`.startsWith(`${name}@`)))
  );
}

async function installWithConsent(
  label: string,
  distribution: Distribution,
  folder: string,
  note: string,
): Promise<AgentSettings | undefined> {
  const lines =
    distribution.type === "binary"
      ? [
          `Download: ${distribution.archive}`,
          distribution.sha256 ? "Its checksum is verified." : "The registry gives no checksum for it.",
        ]
      : [`Package: ${distribution.package}, with ${distribution.type}, which can run its install scripts`];
  const where = distribution.type === "uvx" ? [] : [`Into: ${folder}`];
  const detail = [...lines, ...where, note].map(visible).join("\n");
  if (!(await vscode.window.showInformationMessage(visible(`Install ${label}?`), { modal: true, detail }, "Install")))
    return undefined;
  return withProgress(`Installing ${label}`, (progress) => install(distribution, folder, progress));
}
