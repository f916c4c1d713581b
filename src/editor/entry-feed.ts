import type { Entry, EntryChange } from "../session/entry";

/** Nobody can read a burst, and drawing each step of it takes the processor from the agent's answers. */
const BURST_ENTRIES = 8;
const BURST_DELAY_MS = 250;

/** Gathers a transcript's changes into batches. Streamed text travels once. */
export class EntryFeed {
  private readonly pending = new Map<number, EntryChange>();
  private timer?: NodeJS.Timeout;
  private burstUntil = 0;

  constructor(
    private readonly send: (changes: EntryChange[]) => void,
    private readonly delay: number,
  ) {}

  add(entry: Entry, appended?: string): void {
    const earlier = this.pending.get(entry.id);
    // An entry is read when it is sent, so one that is waiting whole needs nothing appended.
    if (appended === undefined) this.pending.set(entry.id, entry);
    else if (!earlier) this.pending.set(entry.id, { id: entry.id, appended });
    else if ("appended" in earlier) earlier.appended += appended;
    this.timer ??= setTimeout(() => this.flush(), Math.max(this.delay, this.burstUntil - performance.now()));
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.pending.clear();
  }

  flush(): void {
    const changes = [...this.pending.values()];
    this.clear();
    this.burstUntil = changes.length > BURST_ENTRIES ? performance.now() + BURST_DELAY_MS : 0;
    if (changes.length > 0) this.send(changes);
  }
}
