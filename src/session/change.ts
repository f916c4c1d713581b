import { diffLines } from "diff";
import type { Diff } from "../agents/claim";

/** A proposed change to one file, as the person is shown it. */
export interface Change {
  realPath: string;
  before: string;
  after: string;
  /** `before` and `after` are the whole file, and not a part that could not be placed in it. */
  whole: boolean;
  creates: boolean;
}

export const DIFF_TIMEOUT_MS = 200;

/**
 * Places an agent's diff in the file as it is now, since its `oldText` may be a fragment, missing or untrue.
 * `current` is null for a file that does not exist, and undefined for one that cannot be read as text.
 */
export function placeDiff(diff: Diff, realPath: string, current: string | null | undefined): Change {
  const [old, after] = [withLf(diff.oldText ?? ""), withLf(diff.newText)];
  const change = { realPath, before: old, after, whole: false, creates: current === null };
  if (current === undefined) return change;
  const before = withLf(current ?? "");
  if (old === "" || old === before || current === null) return { ...change, before, whole: true };
  const at = before.indexOf(old);
  if (at < 0 || before.includes(old, at + 1)) return change;
  return { ...change, before, after: before.slice(0, at) + after + before.slice(at + old.length), whole: true };
}

export function sizeOf({ before, after, creates }: Change): string {
  const parts = diffLines(before, after, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return `large change: ${lineCount(before)} lines before, ${lineCount(after)} after`;
  const total = (side: "added" | "removed"): number =>
    parts.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
  return creates ? `new file, +${total("added")}` : `+${total("added")} −${total("removed")}`;
}

/** Whether a write is the change that was shown. Agents differ on line endings and on the final newline. */
export function isShownText(shown: string, content: string): boolean {
  return shown.trimEnd() === withLf(content).trimEnd();
}

function withLf(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

function lineCount(text: string): string {
  return (text.match(/\n|[^\n]$/g)?.length ?? 0).toLocaleString("en");
}
