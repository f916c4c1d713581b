import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import type { DecisionRecord } from "../../history/record";
import { explain } from "../../policy/reason";
import { visible, visibleLines } from "../../text/visible";
import { count } from "../../text/words";
import { Icon } from "../icon";
import { LocationLine, Offered, OutcomeMark, RuleLine, when } from "../parts";
import { Explained } from "./explanation";
import { post, query } from "./store";

const open = (path: string): void => post({ type: "open", path });

/** `children` take the place of the reason, the rule and the options, until it is opened. */
export function Decision({ record, children }: { record: DecisionRecord; children?: ComponentChildren }): JSX.Element {
  const toggled = useSignal<boolean>();
  const { id, outcome, tool, kind, title, command, url, locations, workspace } = record;
  const isOpen = toggled.value ?? query.value.filter.id === id;
  const subject = command ?? url;
  return (
    <li class="decision">
      <button type="button" class="head" aria-expanded={isOpen} onClick={() => (toggled.value = !isOpen)}>
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        <OutcomeMark outcome={outcome} />
        <span class="tool">{visible(tool ?? kind)}</span>
        <time class="muted" dateTime={record.time} title={record.time}>
          {when(record.time)}
        </time>
      </button>
      {subject !== undefined && <pre class="command">{visibleLines(subject)}</pre>}
      {subject === undefined && locations.length === 0 && title && <div>{visible(title)}</div>}
      <ul>
        {locations.map((location, index) => (
          <LocationLine key={index} location={location} workspace={workspace} open={open} />
        ))}
      </ul>
      {children}
      {(isOpen || !children) && (
        <>
          <div class="reason" title={record.reason}>
            {children && "At the time: "}
            {explain(record.reason)} {record.reason !== "changed-since-read" && visible(record.detail ?? "")}
          </div>
          <RuleLine rule={record.rule} />
          <Offered options={record.options} selected={record.selectedOptionId} />
        </>
      )}
      {record.cut && (
        <div class="muted">
          Cut from the record: {count(record.cut.locations, "location")}, {count(record.cut.options, "option")}.
        </div>
      )}
      {isOpen && <Explained record={record} />}
    </li>
  );
}
