import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { holds } from "../policy/scope";
import { messageOf } from "../text/words";
import { inFolder } from "../workspace/confined";
import { hashOf } from "../workspace/hash";
import { realPath } from "../workspace/real-path";
import { type FileChange, type FileState, isAboutFile, isSameState, type TurnChanges } from "./format";
import { headOf } from "./git";
import { stateAt, statsAt } from "./look";
import { Store, storeFolder } from "./store";

export interface UndoRequest {
  state: string;
  workspace: string;
  /** The start of a turn's id. By default, the agent's last turn that changed anything. */
  turn?: string;
  /** Also undo what came after it. */
  andLater?: boolean;
  /** Only these real paths. */
  paths?: string[];
  /** Real paths that have unsaved text. */
  unsaved: string[];
  /** The person has agreed to go on although git's HEAD has moved. */
  despiteHead?: boolean;
}

export type UndoResult =
  | { outcome: "head-moved" | "no-such-turn" }
  | { outcome: "done"; undo?: TurnChanges; conflicts: { path: string; why: string }[] };

/** Not the agent's doing, so undo passes them over. */
const FOREIGN = new Set(["user", "session"]);

export function undo(request: UndoRequest): UndoResult {
  const store = new Store(storeFolder(request.state, request.workspace));
  const all = store.turns();
  const cutOff = all.findLast(({ pending }) => pending);
  if (cutOff) {
    const finished = carryOut(store, cutOff, request.unsaved, true);
    if (request.turn === undefined) return finished;
  }
  const index = all.findLastIndex((turn) =>
    request.turn === undefined ? !turn.undoes : turn.id.startsWith(request.turn),
  );
  const first = all[index];
  if (!first) return { outcome: "no-such-turn" };
  const moved = first.folders.some((folder, at) => headOf(folder) !== (first.heads[at] ?? null));
  if (moved && !request.despiteHead) return { outcome: "head-moved" };

  const turns = request.andLater ? all.slice(index).filter(({ session }) => session === first.session) : [first];
  const { changes, conflicts } = plan(turns, request.paths);
  const heads = first.folders.map(headOf);
  const record = {
    ...first,
    id: randomUUID(),
    time: new Date().toISOString(),
    heads,
    changes,
    undoes: turns.map(({ id }) => id),
  };
  const result = carryOut(store, record, request.unsaved, false);
  return { ...result, conflicts: [...conflicts, ...result.conflicts] };
}

/** For each path, from where the last turn left it to where the first found it. */
function plan(
  turns: TurnChanges[],
  only: string[] | undefined,
): { changes: FileChange[]; conflicts: { path: string; why: string }[] } {
  const planned = new Map<string, FileChange>();
  const conflicts = new Map<string, string>();
  const isWanted = (change: FileChange): boolean =>
    !only || only.some((path) => path === change.path || holds(path, change.path) || holds(change.path, path));
  for (const change of turns.flatMap(({ changes }) => changes).filter(isWanted)) {
    if (FOREIGN.has(change.cause)) continue;
    const { path, before, after, savedByUser } = change;
    const earlier = planned.get(path);
    if (savedByUser) conflicts.set(path, "you also saved it during the turn");
    else if (earlier && !isSameState(earlier.before, before)) conflicts.set(path, "it changed between the turns");
    const lines = earlier || !change.lines ? undefined : { added: change.lines.removed, removed: change.lines.added };
    planned.set(path, { path, before: after, after: earlier ? earlier.after : before, cause: "undo", lines });
  }
  const changes = [...planned.values()]
    .filter(({ path }) => !conflicts.has(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return { changes, conflicts: [...conflicts].map(([path, why]) => ({ path, why })) };
}

/** The plan is on disk before the first file is touched, and each step can be repeated, so a kill loses nothing. */
function carryOut(
  store: Store,
  record: TurnChanges,
  unsaved: string[],
  resuming: boolean,
): UndoResult & { outcome: "done" } {
  const conflicts: { path: string; why: string }[] = [];
  const attempt = (change: FileChange, step: () => unknown): boolean => {
    try {
      step();
      return true;
    } catch (error) {
      if (isAboutFile(change)) conflicts.push({ path: change.path, why: messageOf(error) });
      return false;
    }
  };
  const isDone = ({ path, after }: FileChange): boolean => isSameState(currentState(path), after);
  const check = ({ path, before, after }: FileChange): void => {
    if (!record.folders.some((folder) => holds(folder, path))) throw new Error("it is out of scope");
    if (unsaved.includes(path)) throw new Error("it has unsaved text");
    const now = currentState(path);
    if (!isSameState(now, before) && !(resuming && (now === null || now.type === "folder")))
      throw new Error("it has changed since");
    if (after?.type === "unkept" || before?.type === "unkept")
      throw new Error("it is too large to keep, or could not be read");
    store.contentOf(after);
  };
  const [already, todo] = [
    record.changes.filter(isDone),
    record.changes.filter((change) => !isDone(change) && attempt(change, () => check(change))),
  ];
  const earlier = resuming ? already : [];
  if (todo.length > 0) store.save({ ...record, changes: [...earlier, ...todo], pending: true });

  const temporary = `.gatehouse-${record.id}.tmp`;
  const cleared = todo
    .toReversed()
    .filter((change) => attempt(change, () => clear(change)))
    .reverse();
  const placed = cleared.filter((change) => attempt(change, () => place(change, store, temporary)));
  // Last and deepest first, since a folder's mode may forbid the writes above.
  for (const change of placed.toReversed()) attempt(change, () => setFolderMode(change));

  const finished = {
    ...record,
    changes: [...earlier, ...placed].sort((a, b) => (a.path < b.path ? -1 : 1)),
    pending: undefined,
  };
  if (finished.changes.length > 0) store.save(finished);
  else store.remove(finished);
  return { outcome: "done", undo: finished.changes.length > 0 ? finished : undefined, conflicts };
}

/** Nothing is at a path that leads through a link, since what is there lies somewhere else. */
function currentState(path: string): FileState | null {
  return realPath(dirname(path)) === dirname(path) ? stateAt(path, statsAt(path), hashOf) : null;
}

/** Removes what a rename could not replace. A folder goes only if it is empty. */
function clear({ path, before, after }: FileChange): void {
  const replaceable = after !== null && (before?.type === "folder") === (after.type === "folder");
  const now = currentState(path);
  if (!before || replaceable || !now || (now.type === "folder") !== (before.type === "folder")) return;
  if (now.type !== "folder" && !isSameState(now, before)) throw new Error("it has changed since");
  inFolder(dirname(path), (folder) =>
    (now.type === "folder" ? fs.rmdirSync : fs.unlinkSync)(join(folder, basename(path))),
  );
}

function place({ path, before, after }: FileChange, store: Store, temporaryName: string): void {
  if (!after) return;
  inFolder(dirname(path), (folder) => {
    const [target, temporary] = [join(folder, basename(path)), join(folder, temporaryName)];
    if (after.type === "folder") return statsAt(target)?.isDirectory() ? undefined : fs.mkdirSync(target);
    fs.rmSync(temporary, { force: true });
    try {
      if (after.type === "link") fs.symlinkSync(after.target, temporary);
      else writeNew(temporary, store.contentOf(after), after.mode);
      const now = currentState(path);
      if (now && !isSameState(now, before)) throw new Error("it has changed since");
      fs.renameSync(temporary, target);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  });
}

function writeNew(path: string, bytes: Buffer, mode: number): void {
  const descriptor = fs.openSync(path, "wx", 0o600);
  try {
    fs.writeFileSync(descriptor, bytes);
    fs.fchmodSync(descriptor, mode);
  } finally {
    fs.closeSync(descriptor);
  }
}

function setFolderMode({ path, after }: FileChange): void {
  if (after?.type === "folder") inFolder(path, (folder) => fs.chmodSync(folder, after.mode));
}
