import { basename } from "node:path";
import * as vscode from "vscode";
import { realPath } from "../workspace/real-path";
import { type Codec, FileChanged, type OpenDocument } from "../workspace/text-file";

const savingForAgent = new WeakSet<vscode.TextDocument>();

export function isBeingSavedForAgent(document: vscode.TextDocument): boolean {
  return savingForAgent.has(document);
}

/** The open document for a real path, under whatever name it was opened. One with unsaved text comes first. */
export function findDocument(path: string): OpenDocument | undefined {
  const name = basename(path).toLowerCase();
  const documents = vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) =>
      uri.scheme === "file" &&
      (isDirty || basename(uri.fsPath).toLowerCase() === name) &&
      realPath(uri.fsPath) === path,
  );
  const document = documents.find(({ isDirty }) => isDirty) ?? documents[0];
  if (!document) return undefined;

  return {
    unsaved: document.isDirty,
    codec: codecOf(document),
    text: () => document.getText(),
    replace: (text) => replace(document, path, text),
  };
}

/** VS Code's codecs cost a round trip to the window, so UTF-8 is left to the core. */
function codecOf({ encoding }: vscode.TextDocument): Codec | undefined {
  if (encoding === "utf8" || encoding === "utf8bom") return undefined;
  return {
    name: encoding,
    decode: (bytes) => vscode.workspace.decode(bytes, { encoding }),
    encode: (text) => vscode.workspace.encode(text, { encoding }),
  };
}

async function replace(document: vscode.TextDocument, path: string, text: string): Promise<void> {
  // Saving text that the user had typed is the user's save too.
  if (!document.isDirty) savingForAgent.add(document);
  try {
    await editAndSave(document, path, text);
  } finally {
    savingForAgent.delete(document);
  }
}

async function editAndSave(document: vscode.TextDocument, path: string, text: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.set(document.uri, [smallestEdit(document, text)]);
  // VS Code refuses the edit if a keystroke reached the buffer first.
  if (!(await vscode.workspace.applyEdit(edit))) throw new FileChanged(path);
  if (realPath(document.uri.fsPath) !== path) throw new Error(`${path} was replaced by a link, so it was not saved.`);
  if (!(await document.save()) && document.isDirty) {
    throw new Error(`The change is in the editor's buffer, but ${path} could not be saved.`);
  }
}

/** Replaces only the lines that differ, which keeps the user's cursor, folds and breakpoints elsewhere. */
function smallestEdit(document: vscode.TextDocument, text: string): vscode.TextEdit {
  const [before, after] = [document.getText(), text].map((whole) => whole.split(/(?<=\n)/)) as [string[], string[]];
  const shared = Math.min(before.length, after.length);
  let head = 0;
  while (head < shared && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shared && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const range = document.validateRange(new vscode.Range(head, 0, before.length - tail, 0));
  return vscode.TextEdit.replace(range, after.slice(head, after.length - tail).join(""));
}
