import type { Claim, Facts } from "../agents/claim";
import type { DecisionRecord } from "../history/record";
import { cut } from "../text/words";
import type { ChangesEntry, Entry, Grant, NoticeEntry, Offer, TextEntry, ToolEntry } from "./entry";

const MAX_LABEL = 2000;
export const MAX_OUTPUT = 8000;
/** Past this, streamed text goes on in a new entry, since an entry is drawn as a whole. */
const MAX_TEXT = 250_000;
/** What an entry weighs by itself, in characters. */
const ENTRY_WEIGHT = 100;
const MAX_IMAGES = 4;
const MAX_PATHS = 50;
const STATUSES = ["pending", "in_progress", "completed", "failed"] as const;

type Fresh<T> = T extends Entry ? Omit<T, "id"> : never;

export class Transcript {
  /** Grows with all that is added, roughly in characters. */
  weight = 0;
  /** The newest entry of the session itself, and of each sub-agent. */
  private readonly newest = new Map<number | undefined, Entry>();

  constructor(
    private readonly onEntry: (entry: Entry, appended?: string) => void,
    readonly entries: Entry[] = [],
  ) {}

  /** Streamed text goes on where it left off, unless something came in between. */
  addText(type: TextEntry["type"], text: string, parent?: number, continues = true): void {
    const last = this.newest.get(parent);
    if (!continues || last?.type !== type || last.text.length > MAX_TEXT) {
      this.add({ type, text, parent });
      return;
    }
    last.text += text;
    this.weight += text.length;
    this.onEntry(last, text);
  }

  addNotice(level: NoticeEntry["level"], text: string, offers: Offer[] = [], grants: Grant[] = []): void {
    this.add({ type: "notice", level, text, offers, grants });
  }

  addChanges(changes: Omit<ChangesEntry, "id" | "type">): void {
    this.add({ type: "changes", ...changes });
  }

  /** Undoing an undo makes its turns' files undoable again, so a file that an undo touches loses every other mark. */
  markUndone(turns: string[], paths: string[]): void {
    const touched = new Set(paths);
    const all = this.entries.filter((entry) => entry.type === "changes");
    const redoes = all.some(({ turn, isUndo }) => isUndo && turns.includes(turn));
    for (const entry of all) {
      const own = turns.includes(entry.turn)
        ? entry.files.map(({ path }) => path).filter((path) => touched.has(path))
        : [];
      entry.undone = [...entry.undone.filter((path) => !(redoes && touched.has(path))), ...own];
      this.onEntry(entry);
    }
  }

  /** Shows a tool call on its card, which is added if there is none yet. */
  showTool(
    card: ToolEntry | undefined,
    facts: Facts,
    state: Pick<Claim, "status" | "output" | "images">,
    more?: Pick<ToolEntry, "parent" | "diffs">,
  ): ToolEntry {
    const { output = "" } = state;
    const shown = {
      parent: more?.parent,
      diffs: more?.diffs,
      images: state.images?.slice(0, MAX_IMAGES),
      title: cut(facts.title ?? facts.tool ?? "Tool call", MAX_LABEL),
      tool: facts.tool && cut(facts.tool, MAX_LABEL),
      kind: facts.kind,
      status: STATUSES.find((status) => status === state.status) ?? "pending",
      command: facts.command && cut(facts.command, MAX_LABEL),
      paths: [...new Set(facts.paths)].slice(0, MAX_PATHS).map((path) => cut(path, MAX_LABEL)),
      output: output.length > MAX_OUTPUT ? `[cut: only the end is shown]\n${output.slice(-MAX_OUTPUT)}` : output,
    };
    if (card) return this.change(card, shown);
    return this.push(
      Object.assign({ id: this.entries.length, type: "tool" as const, questions: [], decisions: [] }, shown),
    );
  }

  showDecision(card: ToolEntry, { record, grant }: { record: DecisionRecord; grant?: Grant }): void {
    const { id, outcome, reason, detail, rule } = record;
    const outOfScope = record.locations.filter(({ inScope }) => !inScope);
    this.change(card, { decisions: [...card.decisions, { id, outcome, reason, detail, rule, outOfScope, grant }] });
  }

  change<T extends Entry>(entry: T, changes: Partial<T>): T {
    this.onEntry(Object.assign(entry, changes));
    return entry;
  }

  add<T extends Entry = Entry>(fresh: Fresh<T>): T {
    return this.push({ id: this.entries.length, ...fresh } as unknown as T);
  }

  private push<T extends Entry>(entry: T): T {
    this.entries.push(entry);
    this.weight +=
      ENTRY_WEIGHT + ("text" in entry ? entry.text.length : entry.type === "image" ? entry.image.data.length / 10 : 0);
    this.newest.set(entry.parent, entry);
    this.onEntry(entry);
    return entry;
  }
}
