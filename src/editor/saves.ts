import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import { realPath } from "../workspace/real-path";
import { stamp } from "../workspace/text-file";
import { isBeingSavedForAgent } from "./documents";

/** What the user has saved, created, renamed or deleted in this window. */
export class Saves implements vscode.Disposable {
  private readonly saved = new Map<string, { stamp: string; time: number }>();
  private readonly listeners = [
    vscode.workspace.onDidSaveTextDocument((document) => isBeingSavedForAgent(document) || this.note([document.uri])),
    vscode.workspace.onDidSaveNotebookDocument(({ uri }) => this.note([uri])),
    vscode.workspace.onDidCreateFiles(({ files }) => this.note(files)),
    vscode.workspace.onDidDeleteFiles(({ files }) => this.note(files)),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      this.note(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri])),
    ),
  ];

  /** Each with its stamp just after. */
  since(start: number): [string, string][] {
    return [...this.saved].filter(([, { time }]) => time >= start).map(([path, save]) => [path, save.stamp]);
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  private note(uris: readonly vscode.Uri[]): void {
    for (const { fsPath } of uris) {
      const folder = realPath(dirname(fsPath));
      // A save changes what a link points to, and a rename changes the link.
      for (const path of [realPath(fsPath), folder && join(folder, basename(fsPath))])
        if (path) this.saved.set(path, { stamp: stamp(path), time: Date.now() });
    }
  }
}
