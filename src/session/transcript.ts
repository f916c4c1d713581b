import type { Facts } from "../agents/claim";
import type { DecisionRecord } from "../history/record";
import { cut } from "../text/words";
import type { ChangesEntry, Entry, Grant, NoticeEntry, Offer, TextEntry, ToolEntry } from "./entry";

const MAX_LABEL = 2000;
export const MAX_OUTPUT = 8000;
const MAX_PATHS = 50;
const STATUSES = ["pending", "in_progress", "completed", "failed"] as const;

export class Transcript {
  readonly entries: Entry[] = [];

  constructor(private readonly onEntry: (entry: Entry, appended?: string) => void) {}

  addText(type: TextEntry["type"], text: string): void {
    const last = this.entries.at(-1);
    if (type === "user" || last?.type !== type) {
      this.add({ id: this.entries.length, type, text });
      return;
    }
    last.text += text;
    this.onEntry(last, text);
  }

  addNotice(level: NoticeEntry["level"], text: string, offers: Offer[] = [], grants: Grant[] = []): void {
    this.add({ id: this.entries.length, type: "notice", level, text, offers, grants });
  }

  addChanges(changes: Omit<ChangesEntry, "id" | "type">): void {
    this.add({ id: this.entries.length, type: "changes", ...changes });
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
  showTool(card: ToolEntry | undefined, facts: Facts, state: { status?: string; output?: string }): ToolEntry {
    const { output = "" } = state;
    const shown = {
      title: cut(facts.title ?? facts.tool ?? "Tool call", MAX_LABEL),
      tool: facts.tool && cut(facts.tool, MAX_LABEL),
      kind: facts.kind,
      status: STATUSES.find((status) => status === state.status) ?? "pending",
      command: facts.command && cut(facts.command, MAX_LABEL),
      paths: [...new Set(facts.paths)].slice(0, MAX_PATHS).map((path) => cut(path, MAX_LABEL)),
      output: output.length > MAX_OUTPUT ? `[cut: only the end is shown]\n${output.slice(-MAX_OUTPUT)}` : output,
    };
    if (card) return this.change(card, shown);
    return this.add({ id: this.entries.length, type: "tool", questions: [], decisions: [], ...shown });
  }

  showDecision(card: ToolEntry, { record, grant }: { record: DecisionRecord; grant?: Grant }): void {
    const { id, outcome, reason, detail, rule } = record;
    const outOfScope = record.locations.filter(({ inScope }) => !inScope);
    this.change(card, { decisions: [...card.decisions, { id, outcome, reason, detail, rule, outOfScope, grant }] });
  }

  change(card: ToolEntry, changes: Partial<ToolEntry>): ToolEntry {
    this.onEntry(Object.assign(card, changes));
    return card;
  }

  private add<T extends Entry>(entry: T): T {
    this.entries.push(entry);
    this.onEntry(entry);
    return entry;
  }
}
