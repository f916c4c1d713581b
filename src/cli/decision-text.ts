import type { DecisionRecord } from "../history/record";
import { explain } from "../policy/reason";
import { citeRule } from "../policy/rule";
import type { ChangesEntry } from "../session/entry";
import type { FileChange } from "../snapshots/format";
import { CAUSE_WORDS, describeChange, skippedWords, unapprovedWords } from "../text/change-words";
import { visible } from "../text/visible";
import { count, describeLocation, shortPath } from "../text/words";

export function decisionLines(record: DecisionRecord): string[] {
  const { outcome, tool, kind, command, url, title, locations, reason, detail } = record;
  const subjects = [command, url, ...locations.map((location) => describeLocation(location, record.workspace))];
  const [first = title ?? "", ...rest] = subjects.filter((subject) => subject !== undefined);
  return [
    `${outcome}  ${tool ? `${tool} (${kind})` : kind}  ${first}`,
    ...rest.map((subject) => `  ${subject}`),
    `  ${explain(reason)}${detail ? ` ${detail}` : ""} [${reason}]`,
    ...(record.rule ? [`  Rule: ${citeRule(record.rule)}`] : []),
  ].map(visible);
}

export function changeLines(
  { turn, isUndo, files, total, unapproved, skipped }: Omit<ChangesEntry, "id" | "type">,
  workspace: string,
): string[] {
  const cause = (file: FileChange): string => (isUndo ? "" : `  ${CAUSE_WORDS[file.cause]}`);
  return [
    `${count(total, "file")} ${isUndo ? "restored" : "changed"}:`,
    ...files.map((file) => `  ${shortPath(file.path, workspace)}  ${describeChange(file)}${cause(file)}`),
    ...(total > files.length ? [`  and ${count(total - files.length, "more file")}`] : []),
    ...(skipped.count > 0 ? [skippedWords(skipped, workspace)] : []),
    ...(unapproved > 0 ? [`Warning: ${unapprovedWords(unapproved)}`] : []),
    `To ${isUndo ? "redo" : "undo"}: gatehouse undo ${turn.slice(0, 8)}`,
  ].map(visible);
}

export function printJson(value: object): void {
  // JSON leaves C1 controls and direction marks as they are, and a terminal would obey them.
  const line = JSON.stringify(value).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  process.stdout.write(`${line}\n`);
}
