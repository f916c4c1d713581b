import * as vscode from "vscode";
import type { Attachment, Prompt } from "../session/entry";
import type { Host } from "../session/host";
import { count, messageOf } from "../text/words";
import type { ChatCommand, FromChat, ToChat } from "../webview/chat/messages";
import { below, realPath } from "../workspace/real-path";
import { SNAPSHOT_WORKER } from "../workspace/state";
import { mentions, pickAttachment } from "./attachments";
import type { ChatSurface } from "./chat-surface";
import type { CommandName } from "./commands";
import type { Conversation } from "./conversation";
import { Conversations } from "./conversations";
import { findDocument } from "./documents";
import { Drafts } from "./drafts";
import { EntryFeed } from "./entry-feed";
import { deliver } from "./outbox";
import { Panel } from "./panel";
import { notificationText } from "./plain-text";
import { ProfileItem } from "./profile-item";
import type { Questions } from "./questions";
import { reporting } from "./report";
import { Saves } from "./saves";
import type { Services } from "./services";
import { blocker, openPath } from "./workspace";

const FRAME_MS = 16;
const RELEASE_POLL_MS = 500;

const WORKBENCH_COMMANDS = {
  showLog: ["gatehouse.showLog"],
  showWalkthrough: ["workbench.action.openWalkthrough", "gatehouse.gatehouse#start"],
  openSettings: ["workbench.action.openSettings", "gatehouse"],
  openFolder: ["workbench.action.files.openFolder"],
  manageTrust: ["workbench.trust.manage"],
} satisfies Partial<Record<ChatCommand, [string, ...unknown[]]>>;

const loadCommands = (): Promise<typeof import("./commands")> => import("./commands");

/** The chat view. It shows one session at a time, while the others go on. */
export class Chat implements ChatSurface, vscode.Disposable {
  readonly conversations: Conversations;
  refusedAgent?: string;
  private readonly panel: Panel<ToChat, FromChat>;
  private readonly feed = new EntryFeed((changes) => this.panel.post({ type: "changes", changes }), FRAME_MS);
  private readonly drafts: Drafts;
  private readonly saves = new Saves();
  private readonly profileItem = new ProfileItem();
  private readonly listeners: vscode.Disposable[];
  private readonly troubles = new Set<string>();
  private refusal?: string;
  /** The entry to go to, kept for a view that is still loading. */
  private revealing?: number;
  private statusIsDue = false;
  private release?: NodeJS.Timeout;

  constructor(
    extension: vscode.Uri,
    readonly services: Services,
    private readonly questions: Questions,
  ) {
    this.panel = new Panel("chat", extension, (message) => reporting(() => this.receive(message)));
    this.conversations = new Conversations(services, {
      onEntry: (conversation, entry, appended) =>
        conversation === this.conversations.current && this.feed.add(entry, appended),
      onState: () => this.postStatus(),
      onTrouble: (text) =>
        this.troubles.size < this.troubles.add(text).size && vscode.window.showErrorMessage(notificationText(text)),
    });
    this.drafts = new Drafts(services.workspaceMemory);
    this.listeners = [
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.postStatus()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.postStatus()),
      questions.onDidChange(() => this.postStatus()),
    ];
  }

  run(name: CommandName, target = this.conversations.current): Promise<void> {
    return reporting(async () => (await loadCommands()).commands[name](this, target));
  }

  show(): Promise<void> {
    return this.panel.show();
  }

  open(conversation: Conversation | undefined): void {
    [this.refusal, this.refusedAgent, this.revealing] = [undefined, undefined, undefined];
    // Empty sessions share a draft, and the view's copy of it may be newer by a few keys.
    const keepsDraft = [this.conversations.current, conversation].every((one) => !one || one.isEmpty);
    const isSame = this.conversations.current === conversation;
    this.conversations.show(conversation);
    this.postTranscript();
    if (!keepsDraft && !isSame) this.postDraft();
    this.panel.post({ type: "focus" });
  }

  /** Opens a session at the card that holds the decision, if one does. */
  async reveal(session: string, decision: string): Promise<void> {
    const conversation = this.conversations.get(session);
    if (!conversation) throw new Error("That session is not kept in this workspace.");
    await this.show();
    this.open(conversation);
    const card = conversation.transcript.entries.find(
      (entry) => entry.type === "tool" && entry.decisions.some(({ id }) => id === decision),
    );
    this.revealing = card?.id;
    this.panel.post({ type: "reveal", entry: card?.id });
  }

  refuse(error: unknown, agent: string | undefined): void {
    [this.refusal, this.refusedAgent] = [messageOf(error), agent];
    this.postStatus();
  }

  async attach(attachments: Attachment[]): Promise<void> {
    const { text, attachments: earlier } = this.drafts.of(this.conversations.current);
    const added = attachments.filter((item) => !earlier.some(({ name }) => name === item.name));
    this.drafts.set(this.conversations.current, { text, attachments: [...earlier, ...added] });
    this.postDraft();
    await this.show();
    this.panel.post({ type: "focus" });
  }

  async send(prompt: Prompt): Promise<void> {
    this.questions.typing.forget();
    this.drafts.noteSent(this.conversations.current, prompt);
    if (!this.conversations.current?.isRunning) await this.run("restart");
    const conversation = this.conversations.current;
    const session = conversation?.isRunning ? conversation.live?.session : undefined;
    const back = conversation && session ? await deliver(conversation, session, prompt) : [prompt];
    if (conversation) conversation.unseen = conversation !== this.conversations.current;
    if (back.length > 0) this.takeBack(conversation, back);
    this.postStatus();
  }

  stop(): void {
    this.conversations.current?.live?.session.stop();
  }

  hostFor(conversation: Conversation): Host {
    const { state, log } = this.services;
    return {
      state,
      log,
      findDocument,
      worker: SNAPSHOT_WORKER,
      savesSince: (time) => this.saves.since(time),
      person: {
        elicits: true,
        ask: (question) =>
          this.questions.add(
            question,
            async () => conversation.live && (await loadCommands()).allowAlways(question, conversation.live),
          ),
        chooseLogin: async (agent, logins) => (await loadCommands()).chooseLogin(agent, logins),
        runInTerminal: async (title, launch) => (await loadCommands()).runInTerminal(title, launch),
      },
      onEntry: (entry, appended) => conversation.onEntry(entry, appended),
      onState: () => conversation.follow(),
    };
  }

  dispose(): void {
    clearInterval(this.release);
    this.feed.clear();
    for (const owned of [this.panel, this.saves, this.profileItem, ...this.listeners]) owned.dispose();
  }

  private async receive(message: FromChat): Promise<unknown> {
    const { current, workspace } = this.conversations;
    switch (message.type) {
      case "ready":
        this.postDraft();
        this.postTranscript();
        return this.panel.post({ type: "reveal", entry: this.revealing });
      case "draft":
        this.questions.typing.note();
        return this.drafts.set(this.conversations.get(message.session ?? "") ?? current, message.draft);
      case "send":
        return this.send(message.prompt);
      case "unqueue":
        this.takeBack(current, current?.saved.queued.splice(message.index, 1) ?? []);
        return current?.change({});
      case "attach":
        return this.attach(await pickAttachment());
      case "mentions":
        return this.panel.post({ type: "mentions", query: message.query, items: await mentions(message.query) });
      case "stop":
        return this.stop();
      case "switch":
        return this.open(this.conversations.get(message.session));
      case "answer":
        this.questions.typing.forget();
        return this.questions.answer(message.question, message.choice, message.optionId);
      case "elicit": {
        const entry = current?.transcript.entries[message.entry];
        const visits =
          entry?.type === "elicitation" && entry.state === "open" && message.answer.action === "accept"
            ? entry.url
            : undefined;
        // A string is opened as it is, where a Uri would have its query encoded again.
        if (visits && !(await vscode.env.openExternal(visits as unknown as vscode.Uri))) return undefined;
        return current?.live?.session.elicitations.answer(message.entry, message.answer);
      }
      case "open": {
        const path = below(workspace, message.path);
        const at = message.line ? new vscode.Position(message.line - 1, 0) : undefined;
        return openPath(realPath(path) ?? path, { selection: at && new vscode.Range(at, at) });
      }
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "showDecision":
        return vscode.commands.executeCommand("gatehouse.showDecisions", message.id);
      case "grant":
        if (!current?.live) await this.run("restart");
        return current?.live && (await loadCommands()).offerGrant(message.grant, current.live);
      case "changes":
        return current && (await loadCommands()).actOnChanges(message, current, this);
      case "command": {
        const { command, session } = message;
        if (!isWorkbenchCommand(command)) return this.run(command, this.conversations.get(session ?? "") ?? current);
        // VS Code learns of extensions' walkthroughs only when it first opens one, and shows its own that time.
        if (command === "showWalkthrough") await vscode.commands.executeCommand(...WORKBENCH_COMMANDS[command]);
        return vscode.commands.executeCommand(...(WORKBENCH_COMMANDS[command] as [string]));
      }
    }
  }

  private takeBack(conversation: Conversation | undefined, prompts: Prompt[]): void {
    this.drafts.takeBack(conversation, prompts);
    if (conversation === this.conversations.current || conversation?.isEmpty) this.postDraft();
  }

  /** Nothing tells us when another window lets go of the session in view. */
  private awaitRelease(conversation: Conversation | undefined): void {
    clearInterval(this.release);
    if (!conversation?.isElsewhere) return;
    this.release = setInterval(() => {
      if (conversation.isElsewhere) return;
      conversation.unload();
      this.postTranscript();
    }, RELEASE_POLL_MS);
  }

  private postTranscript(): void {
    const { current } = this.conversations;
    this.awaitRelease(current);
    this.feed.clear();
    this.panel.post({ type: "transcript", session: current?.saved.id, entries: current?.transcript.entries ?? [] });
    this.postStatus();
  }

  private postDraft(): void {
    this.panel.post({ type: "draft", draft: this.drafts.of(this.conversations.current), history: this.drafts.history });
  }

  private postStatus(): void {
    if (this.statusIsDue) return;
    this.statusIsDue = true;
    setImmediate(() => {
      this.statusIsDue = false;
      // A turn must not look finished before its last entries are there.
      this.feed.flush();
      const { current, workspace } = this.conversations;
      const live = current?.live?.view();
      const session = current && {
        ...current.listing(),
        readOnly: current.readOnly,
        queued: current.saved.queued.map(({ text }) => text),
        live,
      };
      const value = this.questions.waiting;
      this.profileItem.show(session);
      if (this.panel.view && (this.panel.view.badge?.value ?? 0) !== value)
        this.panel.view.badge = { value, tooltip: `${count(value, "request")} waiting` };
      void vscode.commands.executeCommand("setContext", "gatehouse.working", live?.state === "working");
      this.panel.post({
        type: "status",
        status: { blocker: blocker(), refusal: this.refusal, workspace, session, sessions: this.conversations.list() },
      });
    });
  }
}

function isWorkbenchCommand(command: ChatCommand): command is keyof typeof WORKBENCH_COMMANDS {
  return Object.hasOwn(WORKBENCH_COMMANDS, command);
}
