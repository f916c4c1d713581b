import * as vscode from "vscode";
import { listAgents } from "../agents/catalogue";
import type { Settings } from "../settings/schema";

const LAST_AGENT = "lastAgent";

/** The agent from the settings, else the last one used, else the person's pick. Undefined if they picked none. */
export async function chooseAgent(
  settings: Settings,
  memory: vscode.Memento,
  alwaysAsk: boolean,
): Promise<string | undefined> {
  const agents = listAgents(settings);
  const last = agents.find(({ name }) => name === memory.get(LAST_AGENT));
  const known = settings.defaultAgent || last?.name;
  if (known && !alwaysAsk) return known;
  const items = agents.map(({ name, label, description }) => ({ name, label, detail: description }));
  const options = { title: "New Session", placeHolder: "Choose an agent", ignoreFocusOut: true };
  const picked = await vscode.window.showQuickPick(items, options);
  if (picked) await memory.update(LAST_AGENT, picked.name);
  return picked?.name;
}
