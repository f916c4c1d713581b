import * as vscode from "vscode";
import type { Host } from "../session/host";
import { count, messageOf } from "../text/words";
import type { ChatCommand, FromChat, ToChat } from "../webview/chat/messages";
import { below, realPath } from "../workspace/real-path";
import type { Conversation } from "./conversation";
import { findDocument } from "./documents";
import { EntryFeed } from "./entry-feed";
import { Panel } from "./panel";
import { ProfileItem } from "./profile-item";
import type { Questions } from "./questions";
import { blocker, openPath } from "./workspace";

const COMMANDS: Record<ChatCommand, [string, ...unknown[]]> = {
  newSession: ["gatehouse.newSession"],
  chooseAgent: ["gatehouse.newSessionWith"],
  chooseProfile: ["gatehouse.chooseProfile"],
  showDecisions: ["gatehouse.showDecisions"],
  showLog: ["gatehouse.showLog"],
  openSettings: ["workbench.action.openSettings", "gatehouse"],
  openFolder: ["workbench.action.files.openFolder"],
  manageTrust: ["workbench.trust.manage"],
};

/** The chat view, and the one conversation that it shows. */
export class Chat implements vscode.Disposable {
  private readonly panel: Panel<ToChat, FromChat>;
  private readonly feed = new EntryFeed((changes) => this.panel.post({ type: "changes", changes }));
  private readonly listeners: vscode.Disposable[];
  private readonly profileItem = new ProfileItem();
  private conversation?: Conversation;
  /** Why the last start was refused. */
  private refusal?: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly state: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly questions: Questions,
  ) {
    this.panel = new Panel("chat", context.extensionUri, (message) => this.receive(message));
    this.listeners = [
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.postStatus()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.postStatus()),
      questions.onDidChange(() => {
        const value = questions.waiting;
        this.postStatus();
        if (this.panel.view) this.panel.view.badge = { value, tooltip: `${count(value, "request")} waiting` };
      }),
    ];
  }

  async newSession({ chooseAgent = false } = {}): Promise<void> {
    await this.panel.show();
    await this.start(chooseAgent);
    this.panel.post({ type: "focus" });
  }

  async chooseProfile(): Promise<void> {
    if (!this.conversation) await this.newSession();
    if (this.conversation) await (await import("./core")).chooseProfile(this.conversation);
  }

  async checkAction(): Promise<void> {
    await (await import("./core")).checkAction(this.conversation, this.state);
  }

  stop(): void {
    this.conversation?.session.stop();
  }

  async close(): Promise<void> {
    await this.conversation?.close();
  }

  dispose(): void {
    this.feed.clear();
    for (const owned of [this.panel, this.profileItem, ...this.listeners]) owned.dispose();
  }

  /** Replaces the conversation, unless the new one is refused. `agent` is the one to start again. */
  private async start(alwaysAsk: boolean, agent?: string): Promise<Conversation | undefined> {
    this.refusal = undefined;
    try {
      if (blocker()) return undefined;
      // The protocol and the validator are most of the bundle, and load only now.
      const { Conversation, chooseAgent, readSetup } = await import("./core");
      const name = agent ?? (await chooseAgent(readSetup().settings, this.context.globalState, alwaysAsk));
      if (name === undefined) return undefined;
      // A restart keeps what the person chose for the session, so that it is never looser than before.
      const choices = (agent !== undefined && this.conversation?.choices) || { override: {}, rules: [] };
      const conversation: Conversation = new Conversation(
        name,
        choices,
        this.host(() => conversation),
      );
      const previous = this.conversation;
      this.conversation = conversation;
      void previous?.close();
      this.postTranscript();
      return conversation;
    } catch (error) {
      this.refusal = messageOf(error);
      return undefined;
    } finally {
      this.postStatus();
    }
  }

  private host(owner: () => Conversation): Host {
    const { log } = this;
    return {
      state: this.state,
      log: {
        info: (line) => log.info(line),
        trace: (line) => log.logLevel === vscode.LogLevel.Trace && log.trace(line()),
      },
      findDocument,
      ask: (question) =>
        this.questions.add(question, async () => (await import("./core")).allowAlways(question, owner())),
      onEntry: (entry, appended) => owner() === this.conversation && this.feed.add(entry, appended),
      onState: () => this.postStatus(),
    };
  }

  private async receive(message: FromChat): Promise<unknown> {
    const agent = this.conversation?.session.agent;
    switch (message.type) {
      case "ready":
        this.postTranscript();
        return this.postStatus();
      case "send":
        return this.send(message.text);
      case "typing":
        return this.questions.typing.note();
      case "stop":
        return this.stop();
      case "restart":
        return this.start(false, agent?.name);
      case "answer":
        this.questions.typing.forget();
        return this.questions.answer(message.question, message.choice, message.optionId);
      case "open": {
        const path = below(agent?.launch.cwd ?? "", message.path);
        return openPath(realPath(path) ?? path);
      }
      case "grant":
        return this.conversation && (await import("./core")).offerGrant(message.grant, this.conversation);
      case "command":
        return vscode.commands.executeCommand(...COMMANDS[message.command]);
    }
  }

  private async send(text: string): Promise<void> {
    this.questions.typing.forget();
    const session = this.conversation?.session;
    const usable =
      session && session.state !== "closed" ? this.conversation : await this.start(false, session?.agent.name);
    if (usable) await usable.session.prompt(text);
    else this.panel.post({ type: "unsent", text });
  }

  private postTranscript(): void {
    this.feed.clear();
    this.panel.post({ type: "transcript", entries: this.conversation?.session.transcript.entries ?? [] });
  }

  private postStatus(): void {
    const session = this.conversation?.view();
    this.profileItem.show(session);
    void vscode.commands.executeCommand("setContext", "gatehouse.working", session?.state === "working");
    this.panel.post({
      type: "status",
      status: { blocker: blocker(), refusal: this.refusal, session, waiting: this.questions.waiting > 0 },
    });
  }
}
