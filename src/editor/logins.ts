import * as vscode from "vscode";
import type { AgentListing } from "../agents/catalogue";
import type { Login } from "../session/host";
import type { Launch } from "../workspace/process-tree";
import { pickText } from "./plain-text";
import type { Services } from "./services";

export async function chooseLogin(agent: string, logins: Login[]): Promise<Login | undefined> {
  const items = logins.map((login) => ({
    login,
    label: pickText(login.name),
    description: login.terminal && "in a terminal",
    detail: login.description && pickText(login.description),
  }));
  const options = {
    title: pickText(`Log In to ${agent}`),
    placeHolder: "Choose how. For an API key, press Escape and set one.",
    ignoreFocusOut: true,
  };
  return (await vscode.window.showQuickPick(items, options))?.login;
}

/** The program is the terminal's own process, so no shell reads its arguments. */
export function runInTerminal(name: string, { command, args, cwd, env }: Launch): Promise<boolean> {
  const terminal = vscode.window.createTerminal({
    name,
    shellPath: command,
    shellArgs: [...args],
    cwd,
    env,
    isTransient: true,
  });
  terminal.show();
  return new Promise((resolve) => {
    const listener = vscode.window.onDidCloseTerminal((closed) => {
      if (closed !== terminal) return;
      listener.dispose();
      resolve(closed.exitStatus?.reason === vscode.TerminalExitReason.Process && !closed.exitStatus.code);
    });
  });
}

/** The agent's API keys, by the name of their variable. */
export async function keysOf(agent: string, { secrets }: Services): Promise<Record<string, string>> {
  return JSON.parse((await secrets.get(secretOf(agent))) ?? "{}") as Record<string, string>;
}

/** True if a key was stored or removed. */
export async function setKey({ name, label, adapter }: AgentListing, services: Services): Promise<boolean> {
  const keys = await keysOf(name, services);
  const title = pickText(`API Key for ${label}`);
  const other = { label: "Another Variable…" };
  const known = [...new Set([...(adapter?.keys ?? []), ...Object.keys(keys)])].map((variable) => ({
    label: variable,
    description: keys[variable] && "is set",
  }));
  const picked =
    known.length > 0
      ? await vscode.window.showQuickPick([...known, other], {
          title,
          placeHolder: "The environment variable that it reads",
        })
      : other;
  const variable =
    picked !== other
      ? picked?.label
      : await vscode.window.showInputBox({
          title,
          prompt: "The environment variable that it reads",
          validateInput: (text) => (/^[A-Za-z_]\w*$/.test(text) ? undefined : "Letters, digits and _ only."),
        });
  const prompt = `${variable} is kept in VS Code's secret storage. Leave it empty to remove it.`;
  const key = variable && (await vscode.window.showInputBox({ title, prompt, password: true, ignoreFocusOut: true }));
  if (!variable || key === undefined) return false;
  await services.secrets.store(secretOf(name), JSON.stringify({ ...keys, [variable]: key.trim() || undefined }));
  return true;
}

export async function forgetKeys(agent: string, { secrets }: Services): Promise<void> {
  await secrets.delete(secretOf(agent));
}

function secretOf(agent: string): string {
  return `keys.v1.${agent}`;
}
