import { resolve } from "node:path";
import { findRecords } from "../history/query";
import type { DecisionRecord, Outcome } from "../history/record";
import { visible } from "../text/visible";
import { count } from "../text/words";
import { realPath } from "../workspace/real-path";
import { stateFolder } from "../workspace/state";
import { decisionLines, printJson } from "./decision-text";

export interface HistoryOptions {
  outcome?: Outcome;
  search?: string;
  limit: number;
  cwd?: string;
  settings?: string;
  json?: boolean;
}

export async function history({ outcome, search, limit, cwd, settings, json }: HistoryOptions): Promise<void> {
  if (settings !== undefined) (await import("./setup")).readSettings(settings);
  const workspaces = cwd === undefined ? undefined : [realPath(resolve(cwd)) ?? cwd];
  const { records, more, damaged } = await findRecords(stateFolder(), { workspaces, outcome, search, limit });
  for (const record of records) {
    if (json) printJson({ type: "decision", ...record });
    else process.stdout.write(`${entryOf(record)}\n\n`);
  }
  const note = (text: string): boolean => process.stderr.write(`gatehouse: ${text}\n`);
  if (records.length === 0 && !json) note("No decisions found.");
  if (more && !json) note(`These are the newest ${limit}. Raise --limit for more.`);
  if (damaged > 0) note(`Passed over ${count(damaged, "damaged line")} in the history.`);
}

function entryOf(record: DecisionRecord): string {
  const { time, agent, profile, workspace, options, selectedOptionId } = record;
  const offered = options.map(({ optionId, name }) => (optionId === selectedOptionId ? `${name} (selected)` : name));
  return [
    visible(
      `${new Date(time).toLocaleString("sv")}  ${agent}${record.unverified ? " (unverified)" : ""}, profile ${profile}, in ${workspace}`,
    ),
    ...decisionLines(record),
    ...(offered.length > 0 ? [visible(`  Offered: ${offered.join(", ")}`)] : []),
  ].join("\n");
}
