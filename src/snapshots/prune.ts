import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { entriesOf } from "../workspace/folders";
import { isRunning } from "../workspace/process-tree";
import { writeStateFile } from "../workspace/state";
import { type Baseline, baselineFiles, type Known, readBaseline, stateIn } from "./baseline";
import type { FileState } from "./format";
import type { Store } from "./store";

const MAX_TURNS = 1000;

/** Brings all stores under the quota, oldest first, and deletes the contents that nothing names any more. */
export function prune(store: Store, baseline: Baseline, quota: number): number {
  const kept = new Set<string>();
  let size = 0;
  const keep = (state: FileState | null): void => {
    if (state?.type !== "file" || kept.has(state.hash)) return;
    kept.add(state.hash);
    size += state.size;
  };
  for (const entry of baseline.entries.values()) keep(stateIn(entry));
  for (const { path } of baselineFiles(store.folder).filter((file) => file.path !== baseline.file)) {
    const entries = new Map<string, Known>();
    readBaseline(path, entries);
    for (const entry of entries.values()) keep(stateIn(entry));
  }

  let full = false;
  for (const [index, turn] of store.turns().reverse().entries()) {
    const states = turn.changes.flatMap(({ before, after }) => [before, after]);
    const added = states.reduce(
      (sum, state) => sum + (state?.type === "file" && !kept.has(state.hash) ? state.size : 0),
      0,
    );
    full ||= index > 0 && (index >= MAX_TURNS || size + added > quota);
    if (full) store.remove(turn);
    else states.forEach(keep);
  }
  sweep(store.folder, kept);
  writeStateFile(join(store.folder, "size"), String(size));
  evictOthers(store.folder, quota - size);
  return size;
}

function sweep(store: string, kept: Set<string>): void {
  for (const { name } of entriesOf(store)) {
    if (name.startsWith("partial-") && !isRunning(Number(name.split("-")[1])))
      rmSync(join(store, name), { force: true });
  }
  const shared = baselineFiles(store).filter(({ live }) => live).length > 1;
  for (const { name: prefix } of entriesOf(join(store, "objects"))) {
    for (const { name } of entriesOf(join(store, "objects", prefix))) {
      if (kept.has(prefix + name)) continue;
      const path = join(store, "objects", prefix, name);
      // Another session may have just stored it, and not yet noted that.
      if (!shared || (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - 600_000)
        rmSync(path, { force: true });
    }
  }
}

/** The stores of other workspaces go whole, the longest unused first, and never while in use. */
function evictOthers(own: string, room: number): void {
  const others = entriesOf(dirname(own))
    .map(({ name }) => join(dirname(own), name, "size"))
    .filter((file) => dirname(file) !== own && existsSync(file))
    .map((file) => ({ folder: dirname(file), size: Number(readFileSync(file, "utf8")), used: statSync(file).mtimeMs }));
  let left = room;
  for (const { folder, size } of others.sort((a, b) => b.used - a.used)) {
    left -= size;
    if (left < 0 && !baselineFiles(folder).some(({ live }) => live)) rmSync(folder, { recursive: true, force: true });
  }
}
