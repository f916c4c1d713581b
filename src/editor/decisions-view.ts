import { type FSWatcher, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { findRecords } from "../history/query";
import { createHistoryFolder } from "../history/store";
import { messageOf } from "../text/words";
import type { FromDecisions, ToDecisions } from "../webview/decisions/messages";
import { realPath } from "../workspace/real-path";
import { Panel } from "./panel";
import { openPath, workspaceFolders } from "./workspace";

const PAGE = 100;
const REFRESH_GAP_MS = 150;

/** This workspace's decisions. It follows the history on disk, so it also sees other windows and the CLI. */
export class DecisionsView implements vscode.Disposable {
  private readonly panel: Panel<ToDecisions, FromDecisions>;
  private watcher?: FSWatcher;
  private limit = PAGE;
  private revealed?: string;
  private stale = false;
  private refreshing = false;

  constructor(
    extension: vscode.Uri,
    private readonly state: string,
  ) {
    this.panel = new Panel("decisions", extension, (message) => this.receive(message));
  }

  /** With a record's id, goes to that decision. */
  async show(id?: string): Promise<void> {
    this.revealed = id;
    await this.panel.show();
    if (id) await this.refresh();
  }

  dispose(): void {
    this.watcher?.close();
    this.panel.dispose();
  }

  private async receive(message: FromDecisions): Promise<void> {
    switch (message.type) {
      case "ready":
        this.panel.view?.onDidChangeVisibility(() => this.refresh());
        return this.refresh();
      case "more":
        this.limit += PAGE;
        return this.refresh();
      case "open":
        return openPath(message.path);
    }
  }

  private async refresh(): Promise<void> {
    this.stale = true;
    if (this.refreshing) return;
    this.refreshing = true;
    while (this.stale) {
      this.stale = false;
      await this.load().catch((error: unknown) => this.panel.post({ type: "error", text: messageOf(error) }));
      await sleep(REFRESH_GAP_MS);
    }
    this.refreshing = false;
  }

  private async load(): Promise<void> {
    // A new watch each time, since the folder may have been deleted and made again.
    this.watcher?.close();
    if (!this.panel.view?.visible) return;
    const onChange = (): void => {
      this.watcher?.close();
      void this.refresh();
    };
    this.watcher = watch(createHistoryFolder(this.state), onChange).on("error", onChange);
    const folders = workspaceFolders().flatMap(({ uri }) => realPath(uri.fsPath) ?? []);
    const workspaces = folders.length > 0 ? folders : undefined;
    const { revealed } = this;
    let page = await findRecords(this.state, { workspaces, limit: this.limit });
    while (revealed && page.more && this.limit < PAGE * 30 && !page.records.some(({ id }) => id === revealed)) {
      page = await findRecords(this.state, { workspaces, limit: (this.limit *= 2) });
    }
    this.panel.post({ type: "page", ...page, revealed });
  }
}
