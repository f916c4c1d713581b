import { structuredPatch } from "diff";
import type { Diff } from "../agents/claim";
import { cut } from "../text/words";
import type { InlineDiff } from "./entry";

const MAX_FILES = 10;
const MAX_LINES = 120;
const MAX_WIDTH = 300;
const TIMEOUT_MS = 20;

/** The first lines of each of a tool call's diffs, for its card. */
export function inlineDiffs(diffs: readonly Diff[]): InlineDiff[] {
  return diffs.slice(0, MAX_FILES).map(({ path, oldText, newText }) => {
    const patch = structuredPatch("", "", oldText ?? "", newText, undefined, undefined, {
      context: 2,
      timeout: TIMEOUT_MS,
      stripTrailingCr: true,
    });
    const lines =
      patch?.hunks.flatMap((hunk, index) => [
        ...(index > 0 ? ["⋯"] : []),
        ...hunk.lines.filter((line) => !line.startsWith("\\")),
      ]) ?? [];
    return {
      path: cut(path, MAX_WIDTH),
      lines: lines.slice(0, MAX_LINES).map((line) => cut(line, MAX_WIDTH)),
      cut: !patch || lines.length > MAX_LINES,
    };
  });
}
