import { basename } from "node:path";
import * as vscode from "vscode";
import { changesOf } from "../session/changes-entry";
import type { ChangesEntry } from "../session/entry";
import { conflictLines, HEAD_MOVED, runUndo } from "../session/undo";
import type { FileChange } from "../snapshots/format";
import type { UndoRequest } from "../snapshots/undo";
import { visible } from "../text/visible";
import { count } from "../text/words";
import type { ChangesAction } from "../webview/chat/messages";
import { realPath } from "../workspace/real-path";
import { SNAPSHOT_WORKER } from "../workspace/state";
import type { ChatSurface } from "./chat-surface";
import type { Conversation } from "./conversation";
import { snapshotUri } from "./snapshot-files";

const MAX_CONFLICTS = 20;

export async function actOnChanges(
  { entry: id, action, path }: ChangesAction,
  conversation: Conversation,
  chat: ChatSurface,
): Promise<void> {
  const entry = conversation.transcript.entries[id];
  if (entry?.type !== "changes") return;
  if (action === "diff") await showDiff(entry, path, chat.conversations.workspace);
  else
    await undo(conversation, chat, {
      turn: entry.turn,
      paths: path === undefined ? undefined : [path],
      andLater: action === "undoFromHere",
    });
}

export async function showFileDiff(file: FileChange, workspace: string): Promise<void> {
  await vscode.commands.executeCommand(
    "vscode.diff",
    ...sides(file, workspace),
    `${visible(basename(file.path))} (this turn)`,
  );
}

function sides(file: FileChange, workspace: string): vscode.Uri[] {
  return [file.before, file.after].map((state) => snapshotUri(file.path, { workspace, state }));
}

async function showDiff({ files }: ChangesEntry, path: string | undefined, workspace: string): Promise<void> {
  const one = files.find((file) => file.path === path);
  if (one) await showFileDiff(one, workspace);
  else
    await vscode.commands.executeCommand(
      "vscode.changes",
      "Changes of the turn",
      files.map((file) => [vscode.Uri.file(file.path), ...sides(file, workspace)]),
    );
}

async function undo(
  conversation: Conversation,
  chat: ChatSurface,
  what: Pick<UndoRequest, "turn" | "paths" | "andLater">,
): Promise<void> {
  const state = conversation.live?.session.state;
  if (state === "working" || state === "stopping") throw new Error("Stop the turn before you undo.");
  conversation.hold();
  const [{ transcript }, { workspace }] = [conversation, chat.conversations];
  const request = (): UndoRequest => {
    const documents = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments];
    const unsaved = documents.flatMap(({ isDirty, uri }) => (isDirty && realPath(uri.fsPath)) || []);
    return { ...what, workspace, state: realPath(chat.services.state) ?? chat.services.state, unsaved };
  };
  const goesOn = async (): Promise<boolean> =>
    Boolean(await vscode.window.showWarningMessage("Undo anyway?", { modal: true, detail: HEAD_MOVED }, "Undo"));
  const result = await runUndo(SNAPSHOT_WORKER, request, goesOn);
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
