import * as vscode from "vscode";
import type { AgentListing } from "../agents/catalogue";
import { probeLines, runProbe } from "../session/probe";
import { visible } from "../text/visible";
import { settleConfig } from "./agent-config";
import { keysOf } from "./logins";
import { withProgress } from "./report";
import type { Services } from "./services";
import { readSetup } from "./setup";

/** True if the probe ran, whatever it found. */
export async function probeAgent(agent: AgentListing, services: Services): Promise<boolean> {
  const detail =
    "This spends model tokens: the agent gets five short requests in a scratch folder, and every change that it asks for is rejected.";
  if (!(await vscode.window.showInformationMessage(visible(`Probe ${agent.label}?`), { modal: true, detail }, "Probe")))
    return false;
  const setup = {
    ...readSetup(),
    accepts: await settleConfig(agent, services),
    keys: await keysOf(agent.name, services),
  };
  const probe = await withProgress(`Probing ${agent.label}`, ({ signal, report }) =>
    runProbe(agent.name, setup, services, { signal, onCheck: report }),
  );
  if (!probe) return false;
  const { verdict, checks } = probeLines(probe);
  const show = probe.passed ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  await show(visible(`${agent.label}: ${verdict}`), { modal: true, detail: checks.join("\n") });
  return true;
}
