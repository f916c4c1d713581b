import { statSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { relativeTo } from "../policy/scope";
import type { Blocker } from "../webview/chat/messages";
import { realPath } from "../workspace/real-path";
import { notificationText } from "./plain-text";

export function workspaceFolders(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
}

/** Why no agent can start in this window, if so. */
export function blocker(): Blocker | undefined {
  if (workspaceFolders().length === 0) return "no-folder";
  return vscode.workspace.isTrusted ? undefined : "untrusted";
}

/** The real path of the first workspace folder, where agents work. */
export function workingFolder(): string {
  return realPath(workspaceFolders()[0]?.uri.fsPath ?? "") ?? "";
}

/** Opens a file by the name that the workspace has for it, or it would get a second buffer. */
export async function openPath(path: string, options?: vscode.TextDocumentShowOptions): Promise<void> {
  const inFolders = workspaceFolders().flatMap(({ uri }) => {
    const relative = relativeTo(realPath(uri.fsPath) ?? uri.fsPath, path);
    return relative === undefined ? [] : join(uri.fsPath, relative);
  });
  const uri = vscode.Uri.file(inFolders[0] ?? path);
  const stats = realPath(path) === null ? undefined : statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) await vscode.commands.executeCommand("vscode.open", uri, options);
  else if (stats?.isDirectory() && inFolders.length > 0) await vscode.commands.executeCommand("revealInExplorer", uri);
  else void vscode.window.showInformationMessage(`There is no file at ${notificationText(path)}.`);
}
