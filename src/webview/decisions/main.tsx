import { signal } from "@preact/signals";
import { type JSX, render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { DecisionRecord } from "../../history/record";
import { explain } from "../../policy/reason";
import { visible, visibleLines } from "../../text/visible";
import { count } from "../../text/words";
import { openChannel } from "../channel";
import { LocationLine, Offered, OutcomeMark, RuleLine, when } from "../parts";
import type { FromDecisions, ToDecisions } from "./messages";
import "./decisions.css";

const latest = signal<ToDecisions>();
const channel = openChannel<ToDecisions, FromDecisions>((message) => {
  latest.value = message;
});

function Decisions(): JSX.Element | null {
  const page = latest.value;
  if (!page) return null;
  if (page.type === "error") return <p class="empty">The history cannot be read: {page.text}</p>;
  return (
    <main>
      {page.records.length === 0 && (
        <p class="empty">
          No decisions in this workspace yet. Whatever an agent asks for is listed here, with its answer.
        </p>
      )}
      <ol aria-label="Decisions, newest first">
        {page.records.map((record) => (
          <Decision key={record.id} record={record} revealed={record.id === page.revealed} />
        ))}
      </ol>
      {page.damaged > 0 && <p class="empty">Passed over {count(page.damaged, "damaged line")} in the history.</p>}
      {page.more && (
        <button type="button" class="secondary more" onClick={() => channel.postMessage({ type: "more" })}>
          Show Older
        </button>
      )}
    </main>
  );
}

function Decision({ record, revealed }: { record: DecisionRecord; revealed: boolean }): JSX.Element {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (revealed) row.current?.scrollIntoView();
  }, [revealed]);
  const { outcome, tool, kind, title, command, url, locations, workspace } = record;
  const subject = command ?? url;
  const open = (path: string): void => channel.postMessage({ type: "open", path });
  return (
    <li ref={row} class="decision" aria-current={revealed}>
      <header>
        <OutcomeMark outcome={outcome} />
        <span class="tool">{visible(tool ?? kind)}</span>
        <time class="muted" dateTime={record.time} title={record.time}>
          {when(record.time)}
        </time>
      </header>
      {subject !== undefined && <pre class="command">{visibleLines(subject)}</pre>}
      {subject === undefined && locations.length === 0 && title && <div>{visible(title)}</div>}
      <ul>
        {locations.map((location, index) => (
          <LocationLine key={index} location={location} workspace={workspace} open={open} />
        ))}
      </ul>
      <div class="reason" title={record.reason}>
        {explain(record.reason)} {record.reason !== "changed-since-read" && visible(record.detail ?? "")}
      </div>
      <RuleLine rule={record.rule} />
      <Offered options={record.options} selected={record.selectedOptionId} />
      {record.cut && (
        <div class="muted">
          Cut from the record: {count(record.cut.locations, "location")}, {count(record.cut.options, "option")}.
        </div>
      )}
      <div class="muted small">
        {visible(`${record.agent}${record.unverified ? " (unverified)" : ""} · ${kind} · profile ${record.profile}`)}
      </div>
    </li>
  );
}

render(<Decisions />, document.getElementById("root") as HTMLElement);
channel.postMessage({ type: "ready" });
