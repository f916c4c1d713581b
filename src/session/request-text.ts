import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { visible, visibleLines } from "../text/visible";
import { count, cut } from "../text/words";
import { type Change, DIFF_TIMEOUT_MS } from "./change";
import type { Summary } from "./entry";
import type { Question } from "./question";

const MAX_LINES = 9;
const MAX_CHARACTERS = 560;
const MIN_VALUE = 60;

/** The summary in the few lines that a dialog has room for. One fact is one line, so none can pose as another. */
export function briefText({ warnings, facts }: Summary): string {
  const all = [...warnings.map((value) => ({ label: "Warning", value })), ...facts];
  const lines: string[] = [];
  let room = MAX_CHARACTERS;
  for (const { label, value } of all.slice(0, MAX_LINES)) {
    if (room <= 0) break;
    // A dialog folds a run of spaces into one.
    const shown = visible(value).replace(/ {2,}/g, (run) => "␣".repeat(run.length));
    lines.push(`${label}: ${cut(shown, Math.max(room, MIN_VALUE))}`);
    room -= shown.length;
  }
  if (lines.length < all.length) lines.push(`[cut: ${count(all.length - lines.length, "more line")}]`);
  return lines.join("\n");
}

/** The whole request, with nothing cut. */
export function fullText({ summary, action, changes }: Question): string {
  const indented = (text: string): string => visibleLines(text).replaceAll("\n", "\n    ");
  return [
    visible(summary.headline),
    "",
    ...summary.warnings.map((warning) => `Warning: ${visible(warning)}`),
    ...summary.facts.map(({ label, value }) => `${label}: ${indented(value)}`),
    ...action.options.map(({ name, kind }) => `Offered: ${visible(name)} (${visible(kind)})`),
    "",
    ...changes.map(patchOf),
  ].join("\n");
}

function patchOf({ realPath, before, after }: Change): string {
  const name = visible(realPath);
  const options = { timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(name, name, before, after, undefined, undefined, options);
  return visibleLines(patch ?? `--- ${name}\n${before.replace(/^/gm, "-")}\n+++ ${name}\n${after.replace(/^/gm, "+")}`);
}
