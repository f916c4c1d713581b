import type * as vscode from "vscode";
import type { Host } from "../session/host";

/** What the editor's commands share. */
export interface Services extends Pick<Host, "state" | "log"> {
  memory: vscode.Memento;
  workspaceMemory: vscode.Memento;
  secrets: vscode.SecretStorage;
}
