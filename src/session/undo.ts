import { Refusal } from "../settings/refusal";
import type { UndoRequest, UndoResult } from "../snapshots/undo";
import type { SnapshotJobs } from "../snapshots/worker";
import { shortPath } from "../text/words";
import { Thread } from "../workspace/thread";

export const HEAD_MOVED =
  "Git's HEAD has moved since that turn began, so its files may belong to another commit or branch.";
const NO_SUCH_TURN =
  "There is no such turn to undo in this workspace. Only turns that changed files are kept, and the oldest are pruned.";

export type Undone = UndoResult & { outcome: "done" };

/** Undefined if the person, told that HEAD has moved, does not go on. */
export async function runUndo(
  worker: string,
  request: () => UndoRequest,
  goesOn: () => Promise<boolean>,
): Promise<Undone | undefined> {
  const thread = new Thread<SnapshotJobs>(worker);
  try {
    let result = await thread.run("undo", request());
    if (result.outcome === "head-moved" && (await goesOn()))
      result = await thread.run("undo", { ...request(), despiteHead: true });
    if (result.outcome === "no-such-turn") throw new Refusal(NO_SUCH_TURN);
    return result.outcome === "done" ? result : undefined;
  } finally {
    await thread.stop();
  }
}

export function conflictLines({ conflicts }: Undone, workspace: string): string[] {
  return conflicts.map(({ path, why }) => `${shortPath(path, workspace)} was left alone: ${why}.`);
}
