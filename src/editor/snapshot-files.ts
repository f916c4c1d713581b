import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { FileState } from "../snapshots/format";
import { objectPath, storeFolder } from "../snapshots/store";

const SCHEME = "gatehouse-snapshot";

interface Address {
  workspace: string;
  state: FileState | null;
}

export function snapshotUri(path: string, address: Address): vscode.Uri {
  return vscode.Uri.file(path).with({ scheme: SCHEME, query: JSON.stringify(address) });
}

/** Serves kept contents as read-only files, so that VS Code reads their encodings and shows their images. */
export function serveSnapshots(stateFolder: string): vscode.Disposable {
  const read = async (uri: vscode.Uri): Promise<Uint8Array> => {
    const { workspace, state } = JSON.parse(uri.query) as Address;
    if (state?.type === "link") return Buffer.from(`A link to ${state.target}\n`);
    if (state?.type === "unkept") return Buffer.from(`${state.size.toLocaleString("en")} bytes, not kept\n`);
    if (state?.type !== "file" || !/^\w+$/.test(state.hash)) return Buffer.alloc(0);
    return readFile(objectPath(storeFolder(stateFolder, workspace), state.hash)).catch(() => {
      throw vscode.FileSystemError.FileNotFound("This content has been pruned from the store.");
    });
  };
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions();
  };
  const nothing = (): vscode.Disposable => vscode.Disposable.from();
  const provider: vscode.FileSystemProvider = {
    readFile: read,
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await read(uri)).length }),
    onDidChangeFile: nothing,
    watch: nothing,
    readDirectory: refuse,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(SCHEME, provider, { isReadonly: true, isCaseSensitive: true });
}
