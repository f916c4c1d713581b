import type { DecisionRecord } from "../history/record";
import type { Entry, NoticeEntry } from "../session/entry";
import type { TurnEnd } from "../session/session";
import { inert, visible } from "../text/visible";
import { changeLines, decisionLines } from "./decision-text";
import { flush, print, printError, printJson } from "./output";

export interface Printer {
  entry: (entry: Entry, appended?: string) => void;
  decision: (record: DecisionRecord) => void;
  end: (end: TurnEnd) => void;
  /** Keeps output back until the returned function is called, so that it cannot push a question off the screen. */
  hold: () => () => void;
}

export function jsonPrinter(): Printer {
  const statuses = new Map<number, string>();
  return {
    entry(entry, appended) {
      if (entry.type === "agent" || entry.type === "thought") {
        printJson({ type: entry.type === "agent" ? "text" : "thought", text: appended ?? entry.text });
      } else if (entry.type === "changes") {
        const { turn, files, total, unapproved, skipped } = entry;
        printJson({ type: "changes", turn, files, total, unapproved, skipped });
      } else if (entry.type === "notice") {
        printJson({
          type: "notice",
          level: entry.level,
          text: entry.text,
          grants: entry.grants.length > 0 ? entry.grants : undefined,
        });
        if (entry.level === "error") printNotice(entry);
      } else if (entry.type === "tool" && statuses.get(entry.id) !== entry.status) {
        const { id, title, tool, kind, status, command, paths } = entry;
        statuses.set(id, status);
        printJson({ type: "tool", id, title, tool, kind, status, command, paths });
      }
    },
    decision: (record) => printJson({ type: "decision", ...record }),
    end: (stopReason) => printJson({ type: "end", stopReason }),
    hold: () => () => undefined,
  };
}

export function textPrinter(workspace: string): Printer {
  const reported = new Set<number>();
  const outcomes = new Map<string, number>();
  let held: string[] | undefined;
  let lineIsOpen = false;
  const write = (text: string): void => {
    if (text !== "") lineIsOpen = !text.endsWith("\n");
    if (held) held.push(text);
    else print(text);
  };
  const writeLines = (lines: string[]): void =>
    write(`${lineIsOpen ? "\n" : ""}${lines.map((line) => `│ ${line}\n`).join("")}`);
  return {
    entry(entry, appended) {
      if (entry.type === "agent") write(inert(appended ?? entry.text));
      else if (entry.type === "changes") writeLines(changeLines(entry, workspace));
      else if (entry.type === "notice") {
        writeLines([]);
        printNotice(entry);
      } else if (entry.type === "tool" && !reported.has(entry.id)) {
        const refused = entry.decisions.some(({ outcome }) => outcome !== "allowed");
        const ended = entry.status === "failed" || (entry.status === "completed" && entry.decisions.length === 0);
        if (!ended || refused) return;
        reported.add(entry.id);
        writeLines([visible(`${entry.status}  ${entry.tool ?? entry.kind}  ${entry.command ?? entry.title}`)]);
      }
    },
    decision(record) {
      outcomes.set(record.outcome, (outcomes.get(record.outcome) ?? 0) + 1);
      // The list of changed files has those that the disk told of.
      const listed = record.source === "disk" && record.tool === null && record.title === undefined;
      if (!listed && (record.outcome !== "allowed" || record.source !== "read")) writeLines(decisionLines(record));
    },
    end() {
      const totals = [...outcomes].map(([outcome, total]) => `${total} ${outcome}`);
      writeLines(totals.length > 0 ? [`Decisions: ${totals.join(", ")}.`] : []);
    },
    hold() {
      writeLines([]);
      flush();
      const kept: string[] = [];
      held = kept;
      return () => {
        held = undefined;
        print(kept.join(""));
      };
    },
  };
}

function printNotice({ text, grants }: NoticeEntry): void {
  const settings = grants.map(
    ({ key, value }) => `\n  To allow it, add ${JSON.stringify(value)} to the profile's "${key}".`,
  );
  printError(`gatehouse: ${inert(text + settings.join(""))}\n`);
}
