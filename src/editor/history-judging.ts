// The tabs of the Decisions view that run the gate. They need the settings' code, so the worker loads this on first use.
import type { History } from "../history/query";
import { replay } from "../history/replay";
import { suggestFromHistory } from "../history/suggest";
import { replayContexts } from "../session/replay-context";
import type { Setup } from "../session/setup";
import type { Query, Replay, Result } from "../webview/decisions/messages";

/** Yields what there is to show so far, or nothing, wherever it can be interrupted. */
export type Work = Generator<Result | undefined, Result>;

interface Window {
  setup: Setup;
  state: string;
  workspace: string;
}

export function* replayAll(
  history: History,
  { filter, limit, profile }: Query,
  { setup, state, workspace }: Window,
): Work {
  const contextFor = replayContexts(setup, state, workspace);
  const result: Replay = { tab: "replay", changes: [], totals: {}, replayed: 0, done: false };
  for (const batch of history.search(filter).batches()) {
    for (const record of batch.filter(({ gate }) => gate)) {
      const replayed = replay(record, profile, contextFor);
      result.replayed++;
      if (!replayed) continue;
      result.totals[replayed.outcome] = (result.totals[replayed.outcome] ?? 0) + 1;
      if (result.changes.length < limit) result.changes.push({ record, replayed });
    }
    yield result.replayed > 0 ? result : undefined;
  }
  return { ...result, done: true };
}

export function suggest(history: History, { filter }: Query, { setup, state, workspace }: Window): Result {
  // No other filter applies, or it could hide a rejection.
  return {
    tab: "suggest",
    suggestions: suggestFromHistory(history, filter.workspace, replayContexts(setup, state, workspace)),
  };
}
