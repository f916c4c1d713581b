import { randomUUID } from "node:crypto";
import { Archive } from "../session/archive";
import type { SessionListing } from "../webview/chat/messages";
import { Conversation, type Watcher } from "./conversation";
import { joined } from "./drafts";
import type { Services } from "./services";
import { workingFolder } from "./workspace";

const CURRENT = "currentSession";

/** This workspace's sessions, and the one that is in view. */
export class Conversations {
  current?: Conversation;
  readonly workspace = workingFolder();
  private readonly all = new Map<string, Conversation>();
  private readonly archive: Archive;

  constructor(
    private readonly services: Services,
    private readonly watcher: Watcher,
  ) {
    this.archive = new Archive(services.state, this.workspace);
    for (const saved of this.archive.list()) {
      const conversation = new Conversation(saved, this.archive, watcher);
      this.all.set(saved.id, conversation);
      saved.draft = joined([...saved.queued.splice(0), ...(saved.draft ? [saved.draft] : [])]);
    }
    this.current = this.all.get(services.workspaceMemory.get(CURRENT, ""));
  }

  get(id: string): Conversation | undefined {
    return this.all.get(id);
  }

  find(agent: string, agentSession: string): Conversation | undefined {
    return [...this.all.values()].find(({ saved }) => saved.agent === agent && saved.agentSession?.id === agentSession);
  }

  /** Newest first. */
  list(): SessionListing[] {
    const kept = [...this.all.values()].filter(({ isEmpty }) => !isEmpty);
    return kept.map((conversation) => conversation.listing()).sort((a, b) => b.updated.localeCompare(a.updated));
  }

  /** It joins the list when it is shown. */
  create(agent: string, label: string): Conversation {
    const fresh = { title: "", updated: new Date().toISOString(), override: {}, restrictions: [], queued: [] };
    return new Conversation({ v: 1, id: randomUUID(), agent, label, ...fresh }, this.archive, this.watcher);
  }

  show(conversation: Conversation | undefined): void {
    const previous = this.current;
    this.current = conversation;
    if (conversation) this.all.set(conversation.saved.id, conversation);
    if (conversation) conversation.unseen = false;
    void this.services.workspaceMemory.update(CURRENT, conversation?.saved.id);
    for (const other of this.all.values()) if (other !== conversation && other !== previous) other.unload();
    if (!previous?.isEmpty || previous === conversation) return;
    this.all.delete(previous.saved.id);
    void previous.close();
  }

  async remove(conversation: Conversation): Promise<void> {
    await conversation.close();
    this.all.delete(conversation.saved.id);
    conversation.saved.title = "";
    this.archive.remove(conversation.saved.id);
  }

  async close(): Promise<void> {
    await Promise.all([...this.all.values()].map((conversation) => conversation.close()));
  }
}
