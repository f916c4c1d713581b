import { basename, sep } from "node:path";
import { diffLines } from "diff";
import { protectedMatcher, protectionRules } from "../policy/protect";
import type { Rule } from "../policy/rule";
import { type Folder, relativeTo } from "../policy/scope";
import { MAX_FILE_BYTES } from "../workspace/confined";
import { openFolders } from "../workspace/folders";
import { Baseline, baselineFiles, hasStamp, type Known, known, type OpenTurn, readBaseline, stateIn } from "./baseline";
import { attribute, type Evidence } from "./causes";
import { type FileChange, isAboutFile, isSameState, type TurnChanges } from "./format";
import { differOnlyInBranches, headOf } from "./git";
import { stampOf, stateAt, statsAt } from "./look";
import { prune } from "./prune";
import { Store, storeFolder } from "./store";
import { walk } from "./walk";

const COUNTING_MS = 1000;
const MAX_SKIPPED = 8;

export interface Ground {
  state: string;
  session: string;
  folders: readonly Folder[];
  /** The profile's protected files. */
  protections: Rule[];
  quota: number;
  maxFiles: number;
}

export interface Recorded {
  turn: TurnChanges;
  /** Some of what was not looked at, and how much there is of it. */
  skipped: { paths: string[]; count: number };
}

type Difference = Pick<FileChange, "path" | "before" | "after">;

/** Gives a turn that was cut off by a kill its changes, where no session has done that since. */
export function finishInterrupted(state: string, workspace: string): void {
  const left = baselineFiles(storeFolder(state, workspace)).findLast(({ live }) => !live);
  const open = left && !left.path.endsWith(".closed") ? readBaseline(left.path, new Map()) : undefined;
  if (!open) return;
  const ground = {
    state,
    session: open.session,
    folders: openFolders(open.folders),
    protections: protectionRules({}),
    quota: Infinity,
    maxFiles: Infinity,
  };
  const recorder = new Recorder(ground);
  recorder.start();
  recorder.close();
}

/** Follows one session's workspace. Every call is synchronous, and so belongs in a worker. */
export class Recorder {
  private readonly store: Store;
  private readonly baseline: Baseline;
  private readonly folders: string[];
  private skipped = new Set<string>();
  private open?: OpenTurn;
  private ignoresChanged = false;
  private readonly ownTurns = new Set<string>();
  private lastBegun = new Date().toISOString();
  /** An upper bound on the store's size. */
  private size = Infinity;

  constructor(
    private ground: Ground,
    private readonly progress: (done: number, total: number) => void = () => undefined,
  ) {
    this.folders = ground.folders.map(({ realPath }) => realPath);
    this.store = new Store(storeFolder(ground.state, this.folders[0] as string));
    this.baseline = new Baseline(this.store.folder);
  }

  /** Takes the first snapshot. A turn that was cut off by a kill gets what has changed since it began. */
  start(): void {
    const { interrupted } = this.baseline;
    if (interrupted && interrupted.folders.join() === this.folders.join()) {
      this.scan(false, (found) =>
        this.save(
          interrupted,
          found.map((change) => ({ ...change, cause: "unknown" })),
        ),
      );
    }
    this.scan(true);
    this.baseline.mark();
    this.size = prune(this.store, this.baseline, this.ground.quota);
  }

  /** Returns the files of this session's turns that were undone since it last began one. */
  begin(id: string, protections: Rule[]): string[] {
    const afresh = JSON.stringify(protections) !== JSON.stringify(this.ground.protections);
    this.ground = { ...this.ground, protections };
    if (afresh || this.scan(false).some(({ path }) => basename(path) === ".gitignore") || this.ignoresChanged)
      this.scan(true);
    const undone = this.store
      .turns(this.lastBegun)
      .filter(({ undoes }) => undoes?.some((turn) => this.ownTurns.has(turn)));
    for (const undo of undone) this.ownTurns.add(undo.id);
    this.lastBegun = new Date().toISOString();
    this.open = {
      id,
      time: this.lastBegun,
      session: this.ground.session,
      folders: this.folders,
      heads: this.folders.map(headOf),
    };
    this.ownTurns.add(id);
    this.baseline.mark(this.open);
    return [...new Set(undone.flatMap(({ changes }) => changes.filter(isAboutFile).map(({ path }) => path)))];
  }

  end(evidence: Evidence): Recorded {
    const open = this.open as OpenTurn;
    const isProtected = this.protection();
    const scene = {
      ...open,
      store: this.store,
      isProtected: (path: string) => this.folders.some((folder) => isProtected(relativeTo(folder, path) ?? "")),
    };
    let turn: TurnChanges = { v: 1, ...open, changes: [] };
    const found = this.scan(false, (all) => {
      turn = this.save(
        open,
        attribute(
          all.filter((change) => !this.isBranchNote(change)),
          evidence,
          scene,
        ),
      );
    });
    this.ignoresChanged = found.some(({ path }) => basename(path) === ".gitignore");
    this.baseline.mark();
    if (this.size > this.ground.quota) this.size = prune(this.store, this.baseline, this.ground.quota);
    const paths = [...this.skipped].sort((a, b) => a.length - b.length).slice(0, MAX_SKIPPED);
    return { turn, skipped: { paths, count: this.skipped.size } };
  }

  close(): void {
    this.baseline.close();
  }

  /**
   * Brings the baseline up to date, after `report` has seen the differences. Unless `afresh`, a path that was followed
   * or skipped stays so, or a changed ignore file would make files seem deleted or new.
   */
  private scan(afresh: boolean, report?: (found: Difference[]) => void): Difference[] {
    const { entries } = this.baseline;
    const { stale, gone, skipped } = this.survey(afresh);
    const found: Difference[] = [];
    const updates: [string, Known | undefined][] = [];
    const note = (path: string, entry: Known | undefined): void => {
      if (afresh) return this.baseline.set(path, entry);
      const [before, after] = [stateIn(entries.get(path)), stateIn(entry)];
      if (!isSameState(before, after)) found.push({ path, before, after });
      updates.push([path, entry]);
    };
    for (const [index, path] of stale.entries()) {
      if (index % 2000 === 1999) this.progress(index + 1, stale.length);
      const stats = statsAt(path);
      const state = stateAt(path, stats, (bytes) => this.store.put(bytes));
      this.size += state?.type === "file" ? state.size : 0;
      // A second write within the same tick of the file clock would leave the same stamp.
      const settled =
        stats && (stats.isDirectory() || Date.now() - stats.ctimeMs > (stats.ctimeMs % 1000 === 0 ? 2000 : 25));
      note(path, state ? known(settled ? stampOf(stats) : "", state) : undefined);
    }
    for (const path of gone) note(path, undefined);
    report?.(found);
    for (const [path, entry] of updates) this.baseline.set(path, entry);
    this.skipped = skipped;
    this.ignoresChanged &&= !afresh;
    return found;
  }

  /** Only looks at names and stamps, so that a workspace past a limit is refused before anything is copied. */
  private survey(afresh: boolean): { stale: string[]; gone: string[]; skipped: Set<string> } {
    const { entries } = this.baseline;
    const { state, quota, maxFiles } = this.ground;
    const [stale, seen, skipped] = [[] as string[], new Set<string>(), new Set<string>()];
    let bytes = 0;
    walk({
      folders: this.folders,
      state,
      isProtected: this.protection(),
      decided: (path) => (afresh ? undefined : entries.has(path) ? true : this.skipped.has(path) ? false : undefined),
      skip: (path) => skipped.add(path),
      visit(path, stats) {
        bytes += stats.isFile() && stats.size <= MAX_FILE_BYTES ? stats.size : 0;
        if (seen.add(path).size > maxFiles)
          throw new Error(
            `The workspace has over ${maxFiles.toLocaleString("en")} files that are not ignored (gatehouse.undo.maxFiles).`,
          );
        if (bytes > quota)
          throw new Error("The workspace's files that are not ignored do not fit in gatehouse.undo.quota.");
        if (!hasStamp(entries.get(path), stampOf(stats))) stale.push(path);
      },
    });
    const gone: string[] = [];
    for (const path of entries.keys()) if (!seen.has(path)) gone.push(path);
    return { stale, gone, skipped };
  }

  private protection(): (relative: string) => boolean {
    const matches = protectedMatcher(this.ground.protections);
    const ignoresCase = this.ground.folders.some((folder) => folder.ignoresCase);
    return (relative) => matches(relative, ignoresCase);
  }

  private isBranchNote({ path, before, after }: Difference): boolean {
    const sameMode = before?.type === "file" && after?.type === "file" && before.mode === after.mode;
    return (
      path.endsWith(`${sep}.git${sep}config`) &&
      sameMode &&
      differOnlyInBranches(this.store.contentOf(before), this.store.contentOf(after))
    );
  }

  private save(open: OpenTurn, changes: FileChange[]): TurnChanges {
    const deadline = Date.now() + COUNTING_MS;
    for (const change of changes) if (Date.now() < deadline) change.lines = this.countLines(change);
    const turn: TurnChanges = { v: 1, ...open, changes: changes.sort((a, b) => (a.path < b.path ? -1 : 1)) };
    if (changes.length > 0) this.store.save(turn);
    return turn;
  }

  private countLines({ before, after }: Difference): FileChange["lines"] {
    if ([before, after].some((state) => state && state.type !== "file")) return undefined;
    const [old, now] = [this.store.contentOf(before), this.store.contentOf(after)];
    const parts =
      old.includes(0) || now.includes(0)
        ? undefined
        : diffLines(old.toString("latin1"), now.toString("latin1"), { timeout: 200 });
    const total = (side: "added" | "removed"): number =>
      parts?.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0) ?? 0;
    return parts && { added: total("added"), removed: total("removed") };
  }
}
