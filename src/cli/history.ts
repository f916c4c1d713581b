import { once } from "node:events";
import { FORMATS } from "../history/export";
import { History, type Search } from "../history/query";
import type { DecisionRecord } from "../history/record";
import { clearHistory } from "../history/retention";
import { tally } from "../history/tally";
import { Refusal } from "../settings/refusal";
import { jsonLine, visible } from "../text/visible";
import { count } from "../text/words";
import { stateFolder } from "../workspace/state";
import { confirm } from "./confirm";
import { historyLines } from "./decision-text";
import { type FilterOptions, filterOf } from "./history-filter";
import { printJson } from "./output";

export interface HistoryOptions extends FilterOptions {
  limit: number;
  all?: boolean;
  explain?: boolean;
  replay?: string;
  suggest?: boolean;
  count?: boolean;
  clear?: boolean;
  yes?: boolean;
  settings?: string;
  json?: boolean;
  csv?: boolean;
}

/** What is printed of a record, if anything: fields to add to its JSON, and lines to add to its text. */
export type Annotate = (record: DecisionRecord) => { fields: object; lines: string[] } | undefined;

const note = (text: string): boolean => process.stderr.write(`gatehouse: ${text}\n`);

export async function history(options: HistoryOptions): Promise<void> {
  const [state, filter] = [stateFolder(), filterOf(options)];
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  if (options.clear) return clear(state, isFiltered, options.yes);
  const judges = options.settings !== undefined || options.replay !== undefined || options.suggest || options.explain;
  const judging = judges ? await (await import("./history-judging")).judging(options, state) : undefined;
  if (options.suggest) return judging?.suggest(filter.workspace);
  const search = new History(state).search(filter);
  if (options.count) printCounts(search, options.json);
  else {
    const { printed, more } = await list(search, options, judging?.annotate);
    const summary = judging?.summary() ?? (printed === 0 && "No decisions found.");
    if (more && !options.json) note(`These are the newest ${printed}. Raise --limit, or give --all, for more.`);
    else if (summary && !options.json) note(summary);
  }
  if (search.damaged > 0) note(`Passed over ${count(search.damaged, "damaged line")} in the history.`);
}

async function list(
  search: Search,
  { all, limit, json, csv }: HistoryOptions,
  annotate: Annotate = () => ({ fields: {}, lines: [] }),
): Promise<{ printed: number; more: boolean }> {
  let [printed, more] = [0, false];
  if (csv) process.stdout.write(FORMATS.csv.header);
  for (const batch of search.batches()) {
    let text = "";
    for (const record of batch) {
      const added = annotate(record);
      if (!added) continue;
      if ((more = !all && printed === limit)) break;
      printed++;
      if (csv) text += FORMATS.csv.lines([record]);
      else if (json) text += jsonLine({ type: "decision", ...record, ...added.fields });
      else text += `${[...historyLines(record), ...added.lines.map(visible)].join("\n")}\n\n`;
    }
    // A slow reader must not make the whole history pile up here, and one that has left ends the listing.
    const isOpen = process.stdout.write(text) || (await once(process.stdout, "drain").catch(() => false));
    if (more || !isOpen) break;
  }
  return { printed, more };
}

function printCounts(search: Search, json: boolean | undefined): void {
  const { total, counts } = tally([...search.hits()], search.filter);
  const facets = Object.entries(counts).map(([facet, values]) => ({
    facet,
    values: values.map(({ value, count: amount }) => [value, amount] as const).sort((a, b) => b[1] - a[1]),
  }));
  if (json)
    return printJson({
      type: "counts",
      total,
      ...Object.fromEntries(facets.map(({ facet, values }) => [facet, Object.fromEntries(values)])),
    });
  const lines = facets.flatMap(({ facet, values }) => [
    `By ${facet}:`,
    ...values.map(([value, amount]) => `${amount.toLocaleString("en").padStart(11)}  ${visible(value)}`),
  ]);
  process.stdout.write(`${[`${count(total, "decision")}.`, ...(total > 0 ? lines : [])].join("\n")}\n`);
}

async function clear(state: string, isFiltered: boolean, yes: boolean | undefined): Promise<void> {
  if (isFiltered) throw new Refusal("--clear deletes every decision, so it takes no filter.");
  if (!yes && !(await confirm("Delete the decisions of every workspace?")))
    throw new Refusal("Nothing was deleted. To go on, answer y on a terminal, or give --yes.");
  await clearHistory(state);
  note("The history is cleared.");
}
