import { dirname } from "node:path";
import { stamp } from "../workspace/text-file";
import type { Cause, FileChange } from "./format";
import { checkedOut, isBlob } from "./git";
import { statsAt } from "./look";
import type { Store } from "./store";

/** File times come from a clock that lags a little, and on some disks has whole seconds. */
const CLOCK_SLACK_MS = 25;
const COARSE_SLACK_MS = 2000;

export interface Approvals {
  /** Real paths. A folder's approval is for all in it. */
  paths: string[];
  /** When each approved command ran, in milliseconds since the epoch. */
  commands: [start: number, end: number][];
}

/** All that is known of who may have changed a file during a turn. */
export interface Evidence {
  own: Approvals;
  others: Approvals;
  /** What the user saved, created, renamed or deleted in the editor, each with its stamp just after. */
  saves: [path: string, stamp: string][];
}

export interface Scene {
  store: Store;
  folders: readonly string[];
  heads: readonly (string | null)[];
  isProtected(path: string): boolean;
}

export function attribute(
  change: Pick<FileChange, "path" | "before" | "after">[],
  evidence: Evidence,
  scene: Scene,
): FileChange[] {
  const saves = new Map(evidence.saves);
  const [own, others] = [new Set(evidence.own.paths), new Set(evidence.others.paths)];
  const blobs = new Map(
    change.length > 0
      ? scene.folders.flatMap((folder, index) => [...checkedOut(folder, scene.heads[index] ?? null)])
      : [],
  );

  const causeOf = ({ path, after }: (typeof change)[number]): Cause => {
    const isProtected = scene.isProtected(path);
    const approves = (paths: Set<string>): boolean =>
      isProtected ? paths.has(path) : lineage(path).some((each) => paths.has(each));
    const saved = lineage(path).find((each) => saves.has(each));
    if (saved !== undefined && saves.get(saved) === stamp(saved)) return "user";
    if (approves(own)) return "approved";
    const blob = blobs.get(path);
    if (
      blob &&
      isBlob(blob, after && (after.type === "link" ? Buffer.from(after.target) : scene.store.contentOf(after)))
    )
      return "git";
    if (approves(others)) return "session";
    if (isProtected) return "unapproved";
    return changedDuring(path, evidence.own)
      ? "command"
      : changedDuring(path, evidence.others)
        ? "session"
        : "unapproved";
  };
  return change.map((each) => ({ ...each, cause: causeOf(each), savedByUser: saves.has(each.path) || undefined }));
}

function changedDuring(path: string, { commands }: Approvals): boolean {
  const stats = statsAt(path);
  // A file that is gone has no time. Its folder's is that of the deletion or later.
  const time = (stats ?? lineage(path).map(statsAt).find(Boolean))?.ctimeMs ?? Infinity;
  const slack = time % 1000 === 0 ? COARSE_SLACK_MS : CLOCK_SLACK_MS;
  return commands.some(([start, end]) => time >= start - slack && (!stats || time <= end + 1));
}

/** The path, and then each folder above it. */
function lineage(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...lineage(dirname(path))];
}
