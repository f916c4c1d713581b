import type { Entry } from "../session/entry";
import type { EntryChange } from "../webview/chat/messages";

const FRAME_MS = 16;

/** Gathers a transcript's changes into one message a frame. Streamed text travels once. */
export class EntryFeed {
  private readonly pending = new Map<number, EntryChange>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly send: (changes: EntryChange[]) => void) {}

  add(entry: Entry, appended?: string): void {
    const earlier = this.pending.get(entry.id);
    // An entry is read when it is sent, so one that is waiting whole needs nothing appended.
    if (appended === undefined) this.pending.set(entry.id, entry);
    else if (!earlier) this.pending.set(entry.id, { id: entry.id, appended });
    else if ("appended" in earlier) earlier.appended += appended;
    this.timer ??= setTimeout(() => this.flush(), FRAME_MS);
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.pending.clear();
  }

  private flush(): void {
    const changes = [...this.pending.values()];
    this.clear();
    this.send(changes);
  }
}
