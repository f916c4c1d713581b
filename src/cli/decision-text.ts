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

export function historyLines(record: DecisionRecord): string[] {
  const { time, agent, unverified, profile, workspace, options, selectedOptionId } = record;
  const offered = options.map(({ optionId, name }) => (optionId === selectedOptionId ? `${name} (selected)` : name));
  return [
    visible(`${localTime(time)}  ${agent}${unverified ? " (unverified)" : ""}, profile ${profile}, in ${workspace}`),
    ...decisionLines(record),
    ...(offered.length > 0 ? [visible(`  Offered: ${offered.join(", ")}`)] : []),
  ];
}

/** Without Intl, which takes longer to load than a listing takes to print. */
function localTime(stamp: string): string {
  const time = new Date(stamp);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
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
