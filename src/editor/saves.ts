import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import { realPath } from "../workspace/real-path";
import { stamp } from "../workspace/text-file";
import { isBeingSavedForAgent } from "./documents";

/** What the user has saved, created, renamed or deleted in this window. */
export class Saves implements vscode.Disposable {
  private stamps = new Map<string, string>();
  private readonly listeners = [
    vscode.workspace.onDidSaveTextDocument((document) => isBeingSavedForAgent(document) || this.note([document.uri])),
    vscode.workspace.onDidSaveNotebookDocument(({ uri }) => this.note([uri])),
    vscode.workspace.onDidCreateFiles(({ files }) => this.note(files)),
    vscode.workspace.onDidDeleteFiles(({ files }) => this.note(files)),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      this.note(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri])),
    ),
  ];

  /** Those since the last call, each with its stamp just after. */
  take(): [string, string][] {
    const taken = [...this.stamps];
    this.stamps = new Map();
    return taken;
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  private note(uris: readonly vscode.Uri[]): void {
    for (const { fsPath } of uris) {
      const folder = realPath(dirname(fsPath));
      // A save changes what a link points to, and a rename changes the link.
      for (const path of [realPath(fsPath), folder && join(folder, basename(fsPath))])
        if (path) this.stamps.set(path, stamp(path));
    }
  }
}
