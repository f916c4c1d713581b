// The thread in which the Decisions view reads the history.
import { closeSync, openSync, writeFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { Format } from "../history/export";
import { type Filter, foldsReads } from "../history/filter";
import { History, type Search } from "../history/query";
import { type DecisionRecord, isRoutine } from "../history/record";
import type { Hits } from "../history/scan";
import { tally } from "../history/tally";
import type { Setup } from "../session/setup";
import type { Found, Query, Result } from "../webview/decisions/messages";
import { stateFolder } from "../workspace/state";
import { serve } from "../workspace/thread";
import type { Work } from "./history-judging";

const PAUSE_EVERY_MS = 10;
const TELL_EVERY_MS = 100;
/** A page also ends at this many times its limit in routine reads. */
const ROUTINE_FACTOR = 10;

interface Job {
  query: Query;
  /** The window's settings and its first folder, for the tabs that judge. */
  setup?: Setup;
  workspace: string;
}

const state = stateFolder();
const [decisions, answers] = [new History(state), new History(state)];
let latest: Job | undefined;

const jobs = {
  /** Resolves to undefined if a newer query has taken its place. */
  async show(job: Job, tell: (soFar: Result) => void): Promise<Result | undefined> {
    latest = job;
    const { query, setup, workspace } = job;
    const judging = setup && { ...(await import("./history-judging")), window: { setup, state, workspace } };
    if (judging && query.tab === "suggest") return judging.suggest(answers, query, judging.window);
    const work = judging
      ? judging.replayAll(decisions, query, judging.window)
      : find(decisions.search(query.filter), query.limit);
    let [paused, told] = [performance.now(), -Infinity];
    let untold: Result | undefined;
    for (let step = work.next(); ; step = work.next()) {
      if (step.done) return step.value;
      untold = step.value ?? untold;
      if (untold && performance.now() - told > TELL_EVERY_MS) {
        tell(untold);
        [untold, told] = [undefined, performance.now()];
      }
      if (performance.now() - paused < PAUSE_EVERY_MS) continue;
      await setImmediate();
      if (latest !== job) return undefined;
      paused = performance.now();
    }
  },
  explain: async (record: DecisionRecord) => (await import("../session/explain")).explainDecision(record, state),
  /** Resolves to the number of decisions. */
  async export({ filter, format, path }: { filter: Filter; format: Format; path: string }): Promise<number> {
    const { header, lines } = (await import("../history/export")).FORMATS[format];
    const file = openSync(path, "w", 0o600);
    let written = 0;
    try {
      writeFileSync(file, header);
      for (const batch of new History(state).search(filter).batches()) {
        writeFileSync(file, lines(batch));
        written += batch.length;
        await setImmediate();
      }
    } finally {
      closeSync(file);
    }
    return written;
  },
};

export type HistoryJobs = typeof jobs;

serve(jobs);

function* find(search: Search, limit: number): Work {
  const found: Found = { tab: "history", records: [], more: false, damaged: 0 };
  let room = limit * ROUTINE_FACTOR;
  for (const batch of search.batches()) {
    for (const record of batch) {
      found.more ||= room <= 0;
      if (!found.more) found.records.push(record);
      room -= isRoutine(record) && foldsReads(search.filter) ? 1 : ROUTINE_FACTOR;
    }
    yield batch.length > 0 ? found : undefined;
    if (found.more) break;
  }
  const all: Hits[] = [];
  for (const hits of search.hits()) yield void all.push(hits);
  return { ...found, tally: tally(all, search.filter), damaged: search.damaged };
}
