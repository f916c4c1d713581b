import type { Archive, Saved } from "../session/archive";
import type { Entry } from "../session/entry";
import { Transcript } from "../session/transcript";
import { messageOf } from "../text/words";
import type { SessionListing } from "../webview/chat/messages";
import { EntryFeed } from "./entry-feed";
import type { LiveSession } from "./live-session";

const WRITE_MS = 250;
const MAX_TITLE = 60;

export interface Watcher {
  onEntry(conversation: Conversation, entry: Entry, appended?: string): void;
  onState(): void;
  onTrouble(text: string): void;
}

/** A session as the person knows it: a transcript that outlasts its agent's processes, and the window. */
export class Conversation {
  live?: LiveSession;
  /** A turn has ended while another session was in view. */
  unseen = false;
  private loaded?: Transcript;
  /** How much of the file the loaded transcript holds, until this window writes it. */
  private loadedSize = 0;
  private holding = false;
  private hadTrouble = false;
  private saving?: NodeJS.Timeout;
  private readonly feed = new EntryFeed(
    (changes) => this.writing(() => this.archive.append(this.saved.id, changes)),
    WRITE_MS,
  );

  constructor(
    readonly saved: Saved,
    private readonly archive: Archive,
    private readonly watcher: Watcher,
  ) {}

  get transcript(): Transcript {
    if (!this.loaded) {
      this.loadedSize = this.archive.size(this.saved.id);
      this.loaded = new Transcript(
        (entry, appended) => this.onEntry(entry, appended),
        this.archive.read(this.saved.id),
      );
    }
    return this.loaded;
  }

  /** A session in which nothing was said is not kept. */
  get isEmpty(): boolean {
    return this.saved.title === "";
  }

  get isRunning(): boolean {
    return this.live !== undefined && this.live.session.state !== "closed";
  }

  /** Another window writes it. After a reload, that is the window's former self, until it has ended its agents. */
  get isElsewhere(): boolean {
    return this.archive.isHeld(this.saved.id);
  }

  /** Why it cannot go on, if so. */
  get readOnly(): string | undefined {
    if (this.isRunning || this.isEmpty) return undefined;
    if (this.isElsewhere) return "This session is open in another window.";
    return this.saved.agentSession?.resumes === false
      ? `${this.saved.label} cannot resume a session, so this one is read-only.`
      : undefined;
  }

  listing(): SessionListing {
    const { id, title, label, updated } = this.saved;
    const session = this.live?.session;
    const works = session?.state === "working" || session?.state === "stopping";
    return {
      id,
      title,
      label,
      updated,
      state: session?.waiting ? "waits" : works ? "works" : this.unseen ? "done" : this.isRunning ? "idle" : "closed",
    };
  }

  /** Makes this window the one that writes it, and takes in what another has written since it was read. */
  hold(): void {
    if (this.holding || this.isEmpty) return;
    if (this.isElsewhere) throw new Error("This session is open in another window.");
    if (this.loaded && this.archive.size(this.saved.id) !== this.loadedSize) this.loaded = undefined;
    this.holding = true;
    this.writing(() => this.archive.hold(this.saved.id));
  }

  onEntry(entry: Entry, appended?: string): void {
    this.watcher.onEntry(this, entry, appended);
    if (entry.type === "user" && this.isEmpty)
      this.begin(entry.text.trim().replace(/\s+/g, " ").slice(0, MAX_TITLE) || "Untitled");
    else if (this.holding) this.feed.add(entry, appended);
    if (entry.type !== "user") return;
    this.change({ updated: new Date().toISOString() });
    this.flush();
  }

  /** Starts keeping it, with all that it holds so far. */
  begin(title: string): void {
    this.saved.title = title;
    this.hold();
    for (const entry of this.transcript.entries) this.feed.add(entry);
  }

  change(changes: Partial<Saved>): void {
    Object.assign(this.saved, changes);
    this.saving ??= setTimeout(() => this.flush(), WRITE_MS);
    if (!("draft" in changes)) this.watcher.onState();
  }

  /** Keeps what the running agent has told of the session. */
  follow(): void {
    const { link, stream } = this.live?.session ?? {};
    const id = link?.hasHistory ? link.connection.sessionId : undefined;
    const title = this.saved.renamed || this.isEmpty ? undefined : stream?.report.title;
    if (id !== undefined && id !== this.saved.agentSession?.id)
      this.change({ agentSession: { id, resumes: link?.hello?.resumes ?? false } });
    if (title && title !== this.saved.title) this.change({ title });
    this.watcher.onState();
  }

  /** Ends the agent. The session can be taken up again. */
  async close(): Promise<void> {
    this.flush();
    await this.live?.close();
    this.flush();
    if (this.holding) this.writing(() => this.archive.release(this.saved.id));
    [this.holding, this.loadedSize] = [false, this.archive.size(this.saved.id)];
  }

  /** Lets go of a closed session's transcript, which is read from the store again when it is wanted. */
  unload(): void {
    if (!this.isRunning && !this.holding && !this.hadTrouble) [this.live, this.loaded] = [undefined, undefined];
  }

  private flush(): void {
    clearTimeout(this.saving);
    const changed = this.saving !== undefined;
    this.saving = undefined;
    if (changed && !this.isEmpty && !this.isElsewhere) this.writing(() => this.archive.save(this.saved));
    this.feed.flush();
  }

  private writing(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.hadTrouble = true;
      this.watcher.onTrouble(`The session could not be saved, and will not outlast this window: ${messageOf(error)}`);
    }
  }
}
