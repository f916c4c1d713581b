import { basename } from "node:path";
import * as vscode from "vscode";
import { changesOf } from "../session/changes-entry";
import type { ChangesEntry } from "../session/entry";
import type { Session } from "../session/session";
import { conflictLines, HEAD_MOVED, runUndo } from "../session/undo";
import type { FileChange } from "../snapshots/format";
import type { UndoRequest } from "../snapshots/undo";
import { visible } from "../text/visible";
import { count } from "../text/words";
import type { ChangesAction } from "../webview/chat/messages";
import { realPath } from "../workspace/real-path";
import { WORKER } from "../workspace/state";
import { snapshotUri } from "./snapshot-files";

const MAX_CONFLICTS = 20;

export async function actOnChanges({ entry: id, action, path }: ChangesAction, session: Session): Promise<void> {
  const entry = session.transcript.entries[id];
  if (entry?.type !== "changes") return;
  if (action === "diff") await showDiff(entry, path, session.agent.launch.cwd);
  else
    await undo(session, {
      turn: entry.turn,
      paths: path === undefined ? undefined : [path],
      andLater: action === "undoFromHere",
    });
}

async function showDiff({ files }: ChangesEntry, path: string | undefined, workspace: string): Promise<void> {
  const sides = (file: FileChange): vscode.Uri[] =>
    [file.before, file.after].map((state) => snapshotUri(file.path, { workspace, state }));
  const one = files.find((file) => file.path === path);
  if (one)
    await vscode.commands.executeCommand("vscode.diff", ...sides(one), `${visible(basename(one.path))} (this turn)`);
  else
    await vscode.commands.executeCommand(
      "vscode.changes",
      "Changes of the turn",
      files.map((file) => [vscode.Uri.file(file.path), ...sides(file)]),
    );
}

async function undo(session: Session, what: Pick<UndoRequest, "turn" | "paths" | "andLater">): Promise<void> {
  if (session.state === "working" || session.state === "stopping") throw new Error("Stop the turn before you undo.");
  const [{ transcript }, workspace] = [session, session.agent.launch.cwd];
  const request = (): UndoRequest => {
    const documents = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments];
    const unsaved = documents.flatMap(({ isDirty, uri }) => (isDirty && realPath(uri.fsPath)) || []);
    return { ...what, workspace, state: session.context.scope.state, unsaved };
  };
  const goesOn = async (): Promise<boolean> =>
    Boolean(await vscode.window.showWarningMessage("Undo anyway?", { modal: true, detail: HEAD_MOVED }, "Undo"));
  const result = await runUndo(WORKER, request, goesOn);
  if (!result) return;
  if (result.undo) {
    transcript.markUndone(
      result.undo.undoes ?? [],
      result.undo.changes.map(({ path }) => path),
    );
    transcript.addChanges(changesOf(result.undo));
  }
  const conflicts = conflictLines(result, workspace).map(visible);
  const more = conflicts.length > MAX_CONFLICTS ? [`And ${count(conflicts.length - MAX_CONFLICTS, "more file")}.`] : [];
  if (conflicts.length > 0) transcript.addNotice("warning", [...conflicts.slice(0, MAX_CONFLICTS), ...more].join("\n"));
  else if (!result.undo) transcript.addNotice("info", "Nothing to undo: the files are as they were.");
}
