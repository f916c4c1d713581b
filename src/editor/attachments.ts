import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Attachment } from "../session/entry";

const MAX_TEXT = 500_000;
const MAX_LISTED = 50_000;
const MAX_MENTIONS = 30;
const LIST_LIFE_MS = 10_000;

let listing: { time: number; paths: Promise<Attachment[]> } | undefined;

function linkTo(uri: vscode.Uri, folder = false): Attachment {
  return { type: "link", name: vscode.workspace.asRelativePath(uri) + (folder ? "/" : ""), path: uri.fsPath };
}

/** The selection if there is one, and otherwise the file. */
function fromEditor({ document, selection }: vscode.TextEditor): Attachment {
  if (selection.isEmpty) return linkTo(document.uri);
  const text = document.getText(selection);
  if (text.length > MAX_TEXT) throw new Error("The selection is over 500,000 characters. Attach the file instead.");
  const [first, last] = [selection.start.line + 1, selection.end.line + (selection.end.character > 0 ? 1 : 0)];
  return {
    type: "text",
    name: `${linkTo(document.uri).name}:${first}${last > first ? `-${last}` : ""}`,
    path: document.uri.fsPath,
    text,
  };
}

/** From a menu of the explorer, which gives every selected item, or of an editor. */
export async function fromMenu(clicked?: vscode.Uri, selected?: unknown): Promise<Attachment[]> {
  const editor = vscode.window.activeTextEditor;
  if (!Array.isArray(selected) && editor && (!clicked || clicked.toString() === editor.document.uri.toString()))
    return [fromEditor(editor)];
  const uris = Array.isArray(selected) && selected.length > 0 ? (selected as vscode.Uri[]) : clicked ? [clicked] : [];
  return Promise.all(
    uris.map(async (uri) =>
      linkTo(uri, ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory) !== 0),
    ),
  );
}

export async function pickAttachment(): Promise<Attachment[]> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file")
    throw new Error("Open a file to attach it, its selection or its problems. Type @ for any other file.");
  const file = linkTo(editor.document.uri);
  const problems = vscode.languages
    .getDiagnostics(editor.document.uri)
    .map(
      ({ range, severity, message }) =>
        `${range.start.line + 1}:${range.start.character + 1} ${vscode.DiagnosticSeverity[severity]}: ${message}`,
    );
  const items = [
    ...(editor.selection.isEmpty ? [] : [{ label: "$(selection) Selection", attachment: fromEditor(editor) }]),
    { label: "$(file) File", attachment: file },
    ...(problems.length === 0
      ? []
      : [
          {
            label: "$(warning) Problems",
            attachment: {
              type: "text",
              name: `Problems in ${file.name}`,
              path: editor.document.uri.fsPath,
              text: problems.join("\n"),
            } as const,
          },
        ]),
  ];
  const picked = await vscode.window.showQuickPick(
    items.map((item) => ({ ...item, description: item.attachment.name })),
    { title: "Attach" },
  );
  return picked ? [picked.attachment] : [];
}

/** The files and folders for `@query`: a match in the name first, then in the path, then by scattered letters. */
export async function mentions(query: string): Promise<Attachment[]> {
  if (!listing || Date.now() - listing.time > LIST_LIFE_MS) listing = { time: Date.now(), paths: listWorkspace() };
  const wanted = query.toLowerCase();
  const isScattered = (name: string): boolean => {
    let at = 0;
    for (const letter of wanted) if ((at = name.indexOf(letter, at) + 1) === 0) return false;
    return true;
  };
  const ranks: Attachment[][] = [[], [], []];
  for (const item of await listing.paths) {
    const name = item.name.toLowerCase();
    const at = name.lastIndexOf(wanted);
    ranks[at > name.lastIndexOf("/", name.length - 2) ? 0 : at >= 0 ? 1 : isScattered(name) ? 2 : 3]?.push(item);
  }
  return ranks.flat().slice(0, MAX_MENTIONS);
}

/** Shortest paths first. */
async function listWorkspace(): Promise<Attachment[]> {
  const files = await vscode.workspace.findFiles(
    "**",
    "**/{node_modules,.git,.venv,__pycache__,target}/**",
    MAX_LISTED,
  );
  const roots = new Set(vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath));
  const folders = new Set(files.map(({ fsPath }) => dirname(fsPath)));
  for (const folder of folders) if (!roots.has(folder)) folders.add(dirname(folder));
  const inner = [...folders]
    .filter((folder) => !roots.has(folder))
    .map((folder) => linkTo(vscode.Uri.file(folder), true));
  return [...files.map((file) => linkTo(file)), ...inner].sort((a, b) => a.name.length - b.name.length);
}
