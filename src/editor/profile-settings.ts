import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import * as vscode from "vscode";
import type { Rule } from "../policy/rule";
import type { Grant } from "../session/entry";
import type { Settings } from "../settings/schema";
import { parseSettings } from "../settings/validate";

let lastSave: Promise<unknown> = Promise.resolve();

/** Always in the user's settings: a repository must not carry what was allowed on one machine. */
export function addToProfile(name: string, key: "rules" | Grant["key"], items: unknown[]): Promise<void> {
  // Each save reads what the one before it wrote.
  const save = lastSave.then(async () => {
    const configuration = vscode.workspace.getConfiguration("gatehouse");
    const profiles = configuration.inspect<Settings["profiles"]>("profiles")?.globalValue ?? {};
    const profile = { ...profiles[name], [key]: [...(profiles[name]?.[key] ?? []), ...items] };
    // Settings that are not valid would stop every start.
    parseSettings({ profiles: { [name]: profile } }, "what would be saved");
    await configuration.update("profiles", { ...profiles, [name]: profile }, vscode.ConfigurationTarget.Global);
  });
  lastSave = save.catch(() => undefined);
  return save;
}

/** Selects the rule in the settings file that holds it. It is looked for by its fields, since it may have moved. */
export async function showRule({ origin, ...fields }: Rule, profile: string): Promise<void> {
  const inUser = [...(vscode.env.remoteName ? ["openRemoteSettingsFile"] : []), "openSettingsJson"];
  const folder = vscode.workspace.workspaceFolders?.find(({ name }) => origin.endsWith(` in the settings of ${name}`));
  const inWorkspace = / in (?!your user settings)/.test(origin);
  const wanted = origin === "allowedTools" ? fields.tool : { ...fields, workspace: undefined };
  for (const opener of inWorkspace ? ["openWorkspaceSettingsFile"] : inUser) {
    const editor = folder
      ? await vscode.window.showTextDocument(vscode.Uri.joinPath(folder.uri, ".vscode", "settings.json"))
      : await editorOpenedBy(`workbench.action.${opener}`);
    const root = editor && parseTree(editor.document.getText());
    const own = root && findNodeAtLocation(root, ["gatehouse.profiles", profile]);
    const node = root && ((own && find(own, wanted)) ?? find(root, wanted));
    if (!editor || !node) continue;
    const [start, end] = [node.offset, node.offset + node.length].map((offset) => editor.document.positionAt(offset));
    editor.selection = new vscode.Selection(start as vscode.Position, end as vscode.Position);
    return editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenter);
  }
  throw new Error("That rule is no longer in the settings.");
}

/** The command returns before the extension host has heard of its editor, and says nothing if that was active already. */
async function editorOpenedBy(command: string): Promise<vscode.TextEditor | undefined> {
  const isSettings = (editor?: vscode.TextEditor): boolean =>
    /settings\.json$|\.code-workspace$/.test(editor?.document.uri.path ?? "");
  const patience = isSettings(vscode.window.activeTextEditor) ? 1000 : 10_000;
  let listener: vscode.Disposable | undefined;
  const heard = new Promise((resolve) => {
    listener = vscode.window.onDidChangeActiveTextEditor((editor) => isSettings(editor) && resolve(editor));
  });
  await vscode.commands.executeCommand(command);
  await Promise.race([heard, sleep(patience)]);
  listener?.dispose();
  return vscode.window.activeTextEditor;
}

function find(node: Node, wanted: unknown): Node | undefined {
  const value: unknown = getNodeValue(node);
  const plain = (item: unknown): unknown => JSON.parse(JSON.stringify(item));
  if (
    isDeepStrictEqual(
      plain(node.type === "object" ? { ...(value as object), workspace: undefined } : (value ?? null)),
      plain(wanted),
    )
  )
    return node;
  return node.children?.map((child) => find(child, wanted)).find(Boolean);
}
