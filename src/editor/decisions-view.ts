import { type FSWatcher, watch } from "node:fs";
import * as vscode from "vscode";
import type { Filter } from "../history/filter";
import { createHistoryFolder } from "../history/segments";
import { messageOf } from "../text/words";
import {
  type FromDecisions,
  PAGE,
  type Query,
  type Result,
  type Surroundings,
  type ToDecisions,
} from "../webview/decisions/messages";
import { realPath } from "../workspace/real-path";
import { HISTORY_WORKER } from "../workspace/state";
import { Thread } from "../workspace/thread";
import type { Chat } from "./chat";
import type { HistoryJobs } from "./history-worker";
import { Panel } from "./panel";
import { reporting } from "./report";
import { openPath, workingFolder, workspaceFolders } from "./workspace";

const REFRESH_GAP_MS = 250;

const loadActions = (): Promise<typeof import("./decision-actions")> => import("./decision-actions");

/** The Decisions view. It follows the history on disk, so it also sees other windows and the CLI. */
export class DecisionsView implements vscode.Disposable {
  private readonly panel: Panel<ToDecisions, FromDecisions>;
  private readonly listener = vscode.workspace.onDidChangeConfiguration(
    (event) => event.affectsConfiguration("gatehouse") && this.refresh(),
  );
  private worker?: Thread<HistoryJobs>;
  private watcher?: FSWatcher;
  private query: Query = { tab: "history", filter: this.ownFilter(), limit: PAGE, profile: "" };
  /** The last result, kept for a view that is still loading. */
  private shown?: ToDecisions;
  private loading: Promise<void> = Promise.resolve();
  private refreshIsDue = false;

  constructor(
    extension: vscode.Uri,
    private readonly state: string,
    private readonly chat: Chat,
  ) {
    this.panel = new Panel(
      "decisions",
      extension,
      (message) => reporting(() => this.receive(message)),
      (visible) => (visible ? this.wake() : this.rest()),
    );
  }

  /** Goes to one decision, or to those about a file. */
  async show(focus?: Pick<Filter, "id" | "file">): Promise<void> {
    // One decision, or a file's, may be from any workspace.
    if (focus || this.query.filter.id) {
      this.ask({ ...this.query, tab: "history", filter: focus ?? this.ownFilter() });
      this.start();
    }
    await this.panel.show();
  }

  async showForFile(uri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    if (uri?.scheme !== "file") throw new Error("Open a file of the workspace first.");
    await this.show({ file: realPath(uri.fsPath) ?? uri.fsPath });
  }

  async export(): Promise<void> {
    await (await loadActions()).exportDecisions(this.query.filter);
  }

  async clear(): Promise<void> {
    await (await loadActions()).clearDecisions(this.state);
  }

  dispose(): void {
    this.rest();
    this.listener.dispose();
    this.panel.dispose();
  }

  private async receive(message: FromDecisions): Promise<unknown> {
    switch (message.type) {
      case "ready":
        return this.start();
      case "query":
        return this.ask(message.query);
      case "open":
        return openPath(message.path);
      case "diff":
        return (await import("./changes")).showFileDiff(message.change, message.workspace);
      case "accept":
        return (await loadActions()).acceptSuggestion(message.suggestion);
      case "record": {
        const { action, record } = message;
        if (action === "showInChat") return this.chat.reveal(record.session, record.id);
        if (action !== "explain") return (await loadActions()).recordActions[action](record, this.state);
        const explanation = await this.worker?.run("explain", record);
        return explanation && this.panel.post({ type: "explanation", id: record.id, explanation });
      }
    }
  }

  private ask(query: Query): void {
    [this.query, this.shown] = [query, undefined];
    this.loading = this.load(true);
  }

  private start(): void {
    this.panel.post({ type: "start", surroundings: this.surroundings(), query: this.query });
    if (this.shown) this.panel.post(this.shown);
  }

  private ownFilter(): { workspace: string[] } {
    return { workspace: workspaceFolders().flatMap(({ uri }) => realPath(uri.fsPath) ?? []) };
  }

  private surroundings(): Surroundings {
    return {
      workspaces: this.ownFilter().workspace,
      sessions: Object.fromEntries(this.chat.conversations.list().map(({ id, title }) => [id, title])),
    };
  }

  /** The search runs while the page loads. */
  private wake(): void {
    this.worker ??= new Thread(HISTORY_WORKER);
    this.ask(this.query);
  }

  private rest(): void {
    this.watcher?.close();
    void this.worker?.stop();
    this.worker = undefined;
  }

  /** Waits for the search that is running, so that a busy agent cannot keep it from finishing. */
  private refresh(): void {
    if (this.refreshIsDue) return;
    this.refreshIsDue = true;
    setTimeout(async () => {
      await this.loading;
      this.refreshIsDue = false;
      this.loading = this.load(false);
    }, REFRESH_GAP_MS);
  }

  private async load(asFound: boolean): Promise<void> {
    const { query, worker: thread } = this;
    if (!thread) return;
    try {
      this.follow();
      const judging = query.tab === "history" ? undefined : (await loadActions()).readProfiles(query.profile);
      const { setup, profiles, profile = query.profile } = judging ?? {};
      const post = (result: Result | undefined): void => {
        if (!result || query !== this.query) return;
        this.shown = { type: "result", result, surroundings: this.surroundings(), profiles, profile };
        this.panel.post(this.shown);
      };
      const job = { query: { ...query, profile }, setup, workspace: workingFolder() };
      post(await thread.run("show", job, asFound ? post : undefined));
    } catch (error) {
      if (thread !== this.worker) return;
      this.shown = { type: "error", text: messageOf(error) };
      this.panel.post(this.shown);
    }
  }

  /** A new watch each time, since the folder may have been deleted and made again. */
  private follow(): void {
    const onChange = (): void => {
      this.watcher?.close();
      this.refresh();
    };
    this.watcher?.close();
    this.watcher = watch(createHistoryFolder(this.state), onChange).on("error", onChange);
  }
}
