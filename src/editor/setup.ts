import * as vscode from "vscode";
import type { Setup } from "../session/setup";
import { parseRestriction, parseSettings } from "../settings/validate";
import { workspaceFolders } from "./workspace";

/** Reads each level by itself. VS Code's merged value would let a workspace's `restrict` replace the user's. */
export function readSetup(): Setup {
  const levels = (
    folder?: vscode.Uri,
  ): { globalValue?: unknown; workspaceValue?: unknown; workspaceFolderValue?: unknown } =>
    vscode.workspace.getConfiguration(undefined, folder).inspect("gatehouse") ?? {};
  const { globalValue, workspaceValue } = levels();
  const folders = workspaceFolders();
  // With one folder and no workspace file, the folder's settings are the workspace's.
  const ofFolders = vscode.workspace.workspaceFile ? folders : [];
  return {
    settings: parseSettings(globalValue, "your user settings"),
    folders: folders.map(({ uri }) => uri.fsPath),
    overrides: [
      ...parseRestriction(workspaceValue, "the workspace's settings"),
      ...ofFolders.flatMap(({ uri, name }) =>
        parseRestriction(levels(uri).workspaceFolderValue, `the settings of ${name}`),
      ),
    ],
    fallbackProfile: "ask",
  };
}
