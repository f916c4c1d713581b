import * as vscode from "vscode";
import type { Host } from "../session/host";
import { count, messageOf } from "../text/words";
import type { ChatCommand, FromChat, ToChat } from "../webview/chat/messages";
import { below, realPath } from "../workspace/real-path";
import { WORKER } from "../workspace/state";
import type { CommandName } from "./commands";
import type { Conversation } from "./conversation";
import { findDocument } from "./documents";
import { EntryFeed } from "./entry-feed";
import { Panel } from "./panel";
import { ProfileItem } from "./profile-item";
import type { Questions } from "./questions";
import { reporting } from "./report";
import { Saves } from "./saves";
import type { ChatSurface, Services } from "./services";
import { blocker, openPath } from "./workspace";

const WORKBENCH_COMMANDS = {
  showLog: ["gatehouse.showLog"],
  openSettings: ["workbench.action.openSettings", "gatehouse"],
  openFolder: ["workbench.action.files.openFolder"],
  manageTrust: ["workbench.trust.manage"],
} satisfies Partial<Record<ChatCommand, [string, ...unknown[]]>>;

const loadCommands = (): Promise<typeof import("./commands")> => import("./commands");

/** The chat view, and the one conversation that it shows. */
export class Chat implements ChatSurface, vscode.Disposable {
  conversation?: Conversation;

  agentName?: string;
  private readonly panel: Panel<ToChat, FromChat>;
  private readonly feed = new EntryFeed((changes) => this.panel.post({ type: "changes", changes }));
  private readonly saves = new Saves();
  private readonly profileItem = new ProfileItem();
  private readonly listeners: vscode.Disposable[];
  /** Why the last start was refused. */
  private refusal?: string;

  constructor(
    extension: vscode.Uri,
    readonly services: Services,
    private readonly questions: Questions,
  ) {
    this.panel = new Panel("chat", extension, (message) => this.receive(message));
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

  run(name: CommandName): Promise<void> {
    return reporting(async () => (await loadCommands()).commands[name](this));
  }

  show(): Promise<void> {
    return this.panel.show();
  }

  adopt(create: (host: Host) => Conversation): void {
    const conversation: Conversation = create(this.host(() => conversation));
    const previous = this.conversation;
    [this.conversation, this.agentName, this.refusal] = [conversation, conversation.session.agent.name, undefined];
    void previous?.close();
    this.postAll();
    this.panel.post({ type: "focus" });
  }

  refuse(error: unknown, agentName: string | undefined): void {
    [this.refusal, this.agentName] = [messageOf(error), agentName];
    this.postStatus();
  }

  stop(): void {
    this.conversation?.session.stop();
  }

  dispose(): void {
    this.feed.clear();
    for (const owned of [this.panel, this.saves, this.profileItem, ...this.listeners]) owned.dispose();
  }

  private host(owner: () => Conversation): Host {
    const { state, log } = this.services;
    return {
      state,
      log,
      findDocument,
      worker: WORKER,
      takeSaves: () => this.saves.take(),
      person: {
        ask: (question) =>
          this.questions.add(question, async () => (await loadCommands()).allowAlways(question, owner())),
        chooseLogin: async (agent, logins) => (await loadCommands()).chooseLogin(agent, logins),
        runInTerminal: async (title, launch) => (await loadCommands()).runInTerminal(title, launch),
      },
      onEntry: (entry, appended) => owner() === this.conversation && this.feed.add(entry, appended),
      onState: () => this.postStatus(),
    };
  }

  private async receive(message: FromChat): Promise<unknown> {
    switch (message.type) {
      case "ready":
        return this.postAll();
      case "send":
        return this.send(message.text);
      case "typing":
        return this.questions.typing.note();
      case "stop":
        return this.stop();
      case "answer":
        this.questions.typing.forget();
        return this.questions.answer(message.question, message.choice, message.optionId);
      case "open": {
        const path = below(this.conversation?.session.agent.launch.cwd ?? "", message.path);
        return openPath(realPath(path) ?? path);
      }
      case "grant":
        return this.conversation && (await loadCommands()).offerGrant(message.grant, this.conversation);
      case "changes": {
        const session = this.conversation?.session;
        return session && reporting(async () => (await loadCommands()).actOnChanges(message, session));
      }
      case "command": {
        const { command } = message;
        return isWorkbenchCommand(command)
          ? vscode.commands.executeCommand(...(WORKBENCH_COMMANDS[command] as [string]))
          : this.run(command);
      }
    }
  }

  private async send(text: string): Promise<void> {
    this.questions.typing.forget();
    const isOpen = (): boolean => this.conversation !== undefined && this.conversation.session.state !== "closed";
    if (!isOpen()) await this.run("restart");
    const end = isOpen() ? await this.conversation?.session.prompt(text) : "refused";
    // What the agent never got goes back into the box, since the next start clears the transcript.
    if (end === "refused" || (end === "failed" && !this.conversation?.session.link.connection.sessionId))
      this.panel.post({ type: "unsent", text });
  }

  private postAll(): void {
    this.feed.clear();
    this.panel.post({ type: "transcript", entries: this.conversation?.session.transcript.entries ?? [] });
    this.postStatus();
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

function isWorkbenchCommand(command: ChatCommand): command is keyof typeof WORKBENCH_COMMANDS {
  return Object.hasOwn(WORKBENCH_COMMANDS, command);
}
