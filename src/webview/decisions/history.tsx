import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { foldsReads } from "../../history/filter";
import { type DecisionRecord, isRoutine } from "../../history/record";
import { visible } from "../../text/visible";
import { count } from "../../text/words";
import { when } from "../parts";
import { Decision } from "./decision";
import { type Found, PAGE } from "./messages";
import { ask, query, resetFilter, surroundings } from "./store";

export function HistoryList({ found: { records, more, tally, damaged } }: { found: Found }): JSX.Element {
  const turns = Map.groupBy(records, ({ session, turn }) => `${session} ${turn}`);
  return (
    <>
      {tally && records.length === 0 && <Nothing />}
      <ol aria-label="Decisions by turn, newest first">
        {[...turns].map(([key, own]) => (
          <Turn key={key} records={own} />
        ))}
      </ol>
      {damaged > 0 && <p class="empty">Passed over {count(damaged, "damaged line")} in the history.</p>}
      {more && <More />}
    </>
  );
}

export function More(): JSX.Element {
  return (
    <button type="button" class="secondary more" onClick={() => ask({ limit: query.value.limit + 4 * PAGE })}>
      Show Older
    </button>
  );
}

function Nothing(): JSX.Element {
  const { workspace: _, ...rest } = query.value.filter;
  if (
    Object.values(rest)
      .flat()
      .every((value) => !value)
  )
    return (
      <p class="empty">
        No decisions in this workspace yet. Whatever an agent asks for is listed here, with its answer.
      </p>
    );
  return (
    <p class="empty">
      No decision matches.{" "}
      <button type="button" class="link" onClick={resetFilter}>
        Clear the filters
      </button>
    </p>
  );
}

function Turn({ records }: { records: DecisionRecord[] }): JSX.Element {
  const showsReads = useSignal(false);
  const { agent, unverified, profile, session, workspace } = records[0] as DecisionRecord;
  const { sessions, workspaces } = surroundings.value ?? {};
  const routine = new Set(foldsReads(query.value.filter) ? records.filter(isRoutine) : []);
  const elsewhere = workspaces?.includes(workspace) ? undefined : workspace;
  const heading = visible(
    [`${agent}${unverified ? " (unverified)" : ""}`, profile, sessions?.[session] ?? elsewhere]
      .filter(Boolean)
      .join(" · "),
  );
  const list = (own: DecisionRecord[]): JSX.Element => (
    <ol>
      {own.map((record) => (
        <Decision key={record.id} record={record} />
      ))}
    </ol>
  );
  return (
    <li class="turn">
      <h2>
        <span title={heading}>{heading}</span>
        <time>{when((records.at(-1) as DecisionRecord).time)}</time>
      </h2>
      {list(records.filter((record) => !routine.has(record)))}
      {routine.size > 0 && (
        <details class="routine" onToggle={(event) => (showsReads.value = event.currentTarget.open)}>
          <summary>{count(routine.size, "routine read")}</summary>
          {showsReads.value && list([...routine])}
        </details>
      )}
    </li>
  );
}
