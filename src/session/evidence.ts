import { History } from "../history/query";
import type { DecisionRecord } from "../history/record";
import { isChange } from "../policy/action";
import { BUILT_IN } from "../policy/rule";
import type { Approvals } from "../snapshots/causes";
import type { ToolEntry } from "./entry";
import type { Decision } from "./ledger";
import { isFinished } from "./turn";

const MAX_OTHER_RECORDS = 5000;

/** What was approved in one turn, and when its commands ran. */
export class TurnApprovals {
  readonly began = Date.now();
  /** The commands and real paths that passed the gate in any way. */
  readonly judged = new Set<string>();
  private readonly paths = new Set<string>();
  private readonly commands: [start: number, end: number][] = [];
  private readonly running = new Map<ToolEntry, [start: number, end: number]>();

  add({ action, record, outcome }: Decision, card: () => ToolEntry): void {
    const places = action.locations.flatMap(({ realPath }) => realPath ?? []);
    if (outcome !== "allowed") return;
    for (const target of [action.command ?? [], places].flat()) this.judged.add(target);
    for (const path of isChange(action.kind) ? places : []) this.paths.add(path);
    for (const { realPath } of action.writes?.flat() ?? []) if (realPath) this.paths.add(realPath);
    // A covered command runs within the call that was approved.
    if (!mayWrite(record) || record.reason === "covered-by-approval") return;
    const window: [number, number] = [Date.now(), Infinity];
    this.commands.push(window);
    this.running.set(card(), window);
  }

  /** A command runs until its card is finished. */
  update(card: ToolEntry): void {
    const window = this.running.get(card);
    if (window) window[1] = isFinished(card.status) ? Math.min(window[1], Date.now()) : Infinity;
  }

  list(): Approvals {
    return { paths: [...this.paths], commands: this.commands };
  }
}

/** What other sessions, in any window or CLI run, had approved during this turn. */
export function othersApprovals(state: string, session: string, began: number, workspaces: string[]): Approvals {
  const history = new History(state);
  const cells = [...history.search({ since: began }).hits()].flatMap((hits) => hits.cells);
  const others = [...new Set(cells.map((cell) => cell.session))].filter((id) => id !== session);
  const records: DecisionRecord[] = [];
  const filter = { outcome: ["allowed"], since: began, session: others };
  for (const record of others.length > 0 ? history.search(filter).records() : [])
    if (records.push(record) === MAX_OTHER_RECORDS) break;

  return {
    paths: records.flatMap(({ kind, locations }) =>
      isChange(kind) ? locations.flatMap(({ realPath }) => realPath ?? []) : [],
    ),
    commands: records
      .filter((record) => workspaces.includes(record.workspace) && mayWrite(record))
      .map(({ time }) => [Date.parse(time), Infinity]),
  };
}

/** A command that only looks excuses no change. */
function mayWrite({ kind, rule }: DecisionRecord): boolean {
  return (kind === "execute" || kind === "other") && rule?.origin !== BUILT_IN;
}
