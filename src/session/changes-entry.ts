import { type FileChange, isAboutFile, type TurnChanges } from "../snapshots/format";
import type { ChangesEntry } from "./entry";

const MAX_LISTED = 500;

/** A turn's changes as they are shown: files only, the unapproved first. */
export function changesOf(
  turn: TurnChanges,
  skipped = { paths: [] as string[], count: 0 },
): Omit<ChangesEntry, "id" | "type"> {
  const files = turn.changes.filter(isAboutFile);
  const isUnapproved = ({ cause }: FileChange): boolean => cause === "unapproved";
  const ordered = [...files.filter(isUnapproved), ...files.filter((file) => !isUnapproved(file))];
  return {
    turn: turn.id,
    isUndo: turn.undoes !== undefined,
    files: ordered.slice(0, MAX_LISTED),
    total: files.length,
    unapproved: files.filter(isUnapproved).length,
    skipped,
    undone: [],
  };
}
