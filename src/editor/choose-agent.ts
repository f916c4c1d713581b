import * as vscode from "vscode";
import which from "which";
import { type AgentListing, fingerprintOf, listAgents } from "../agents/catalogue";
import { type ProbeStatus, probeStatus } from "../agents/probe-store";
import { acceptedConfig } from "./agent-config";
import { pickText } from "./plain-text";
import type { Services } from "./services";
import { readSetup } from "./setup";

const LAST_AGENT = "lastAgent";

const PROBE_WORDS: Record<ProbeStatus, string> = {
  none: "",
  stale: "probe is stale",
  passed: "probe passed",
  bypassed: "probe failed: it acted without asking",
  inconclusive: "probe did not pass",
};

export interface AgentItem extends vscode.QuickPickItem {
  agent: AgentListing;
  installed: boolean;
}

/** Every agent, the installed ones first, each with what its probe found. */
export function agentItems(services: Services): AgentItem[] {
  const { settings } = readSetup();
  const items = listAgents(settings, services.state).map((agent) => {
    const { name, label, description, command = "", adapter } = agent;
    const given = settings.agents?.[name] ?? {};
    const installed = which.sync(command, { nothrow: true, path: given.env?.PATH ?? undefined }) !== null;
    const probe = probeStatus(
      services.state,
      name,
      fingerprintOf(command, given, acceptedConfig(agent, services), adapter),
    );
    const marks = [installed ? "installed" : "not installed", PROBE_WORDS[probe]];
    return {
      agent,
      installed,
      label: pickText(label),
      description: marks.filter(Boolean).join(" · "),
      detail: pickText(description),
    };
  });
  return items.sort((a, b) => Number(b.installed) - Number(a.installed));
}

export async function pickAgent(
  services: Services,
  title: string,
  only: (item: AgentItem) => boolean = () => true,
): Promise<AgentItem | undefined> {
  return vscode.window.showQuickPick(agentItems(services).filter(only), {
    title,
    placeHolder: "Choose an agent",
    ignoreFocusOut: true,
  });
}

/** The agent from the settings, else the last one used. */
export function usualAgent({ memory, state }: Services): string | undefined {
  const { settings } = readSetup();
  return settings.defaultAgent || listAgents(settings, state).find(({ name }) => name === memory.get(LAST_AGENT))?.name;
}

export async function rememberAgent(name: string, { memory }: Services): Promise<void> {
  await memory.update(LAST_AGENT, name);
}
