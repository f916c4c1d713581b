// What the store keeps. docs/undo.md describes the format.

export type FileState =
  | { type: "file"; mode: number; size: number; hash: string }
  /** Too large to keep, or unreadable. `stamp` tells two such states apart. */
  | { type: "unkept"; mode: number; size: number; stamp: string }
  | { type: "link"; target: string }
  | { type: "folder"; mode: number };

export type Cause = "approved" | "command" | "user" | "session" | "git" | "unapproved" | "unknown" | "undo";

export interface FileChange {
  /** The real path. */
  path: string;
  before: FileState | null;
  after: FileState | null;
  cause: Cause;
  /** The user saved it during the turn, so the state before does not hold their work. */
  savedByUser?: true;
  /** Absent for what is not text, or takes too long to compare. */
  lines?: { added: number; removed: number };
}

export interface TurnChanges {
  v: 1;
  id: string;
  time: string;
  session: string;
  folders: string[];
  /** Git's HEAD in each folder when the turn began. */
  heads: (string | null)[];
  changes: FileChange[];
  /** For an undo: the turns that it undoes. */
  undoes?: string[];
  /** For an undo that has not finished. */
  pending?: true;
}

export function isSameState(a: FileState | null, b: FileState | null): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** A folder is told only by the files in it. */
export function isAboutFile({ before, after }: Pick<FileChange, "before" | "after">): boolean {
  return [before, after].some((state) => state !== null && state.type !== "folder");
}
