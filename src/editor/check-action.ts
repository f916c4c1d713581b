import * as vscode from "vscode";
import type { Facts } from "../agents/claim";
import { check, checkLines } from "../session/check";
import { contextOf, profileNameOf, workspaceOf } from "../session/setup";
import { cut } from "../text/words";
import type { LiveSession } from "./live-session";
import { readSetup } from "./setup";

const MAX_STEP = 300;

const ACTIONS: { label: string; example: string; facts: (text: string) => Facts }[] = [
  { label: "Run a command", example: "npm test", facts: (command) => ({ kind: "execute", command, paths: [] }) },
  { label: "Edit a file", example: "src/main.ts", facts: (path) => ({ kind: "edit", paths: [path] }) },
  { label: "Read a file", example: ".env", facts: (path) => ({ kind: "read", paths: [path] }) },
  { label: "Delete a file", example: "build", facts: (path) => ({ kind: "delete", paths: [path] }) },
  { label: "Fetch a URL", example: "https://example.com", facts: (url) => ({ kind: "fetch", url, paths: [] }) },
  { label: "Use a tool", example: "the tool's name", facts: (tool) => ({ kind: "other", tool, paths: [] }) },
];

/** Shows what the gate would answer, under the session's profile or else the default one. */
export async function checkAction(live: LiveSession | undefined, state: string): Promise<void> {
  const title = "Check an Action";
  const action = await vscode.window.showQuickPick(ACTIONS, { title, placeHolder: "Nothing is run" });
  const text =
    action && (await vscode.window.showInputBox({ title: `${title}: ${action.label}`, placeHolder: action.example }));
  if (!action || !text) return;
  const setup = readSetup();
  const agent = setup.settings.defaultAgent;
  const context =
    live?.session.context ?? contextOf(profileNameOf(agent, setup), agent, setup, workspaceOf(setup), state);
  const { verdict, steps } = checkLines(check(action.facts(text), context));
  const detail = steps.map((step) => cut(step, MAX_STEP)).join("\n");
  await vscode.window.showInformationMessage(`Verdict: ${verdict}`, { modal: true, detail });
}
