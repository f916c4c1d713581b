import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import type { Entry, FoldEntry, PlanEntry } from "../../session/entry";
import { visible } from "../../text/visible";
import { Icon, type IconName } from "../icon";
import { ChangesCard } from "./changes-card";
import { Chip, CopyButton, Picture } from "./content";
import { Elicitation } from "./elicitation";
import { GrantButton } from "./grant-button";
import { Markdown } from "./markdown";
import { Notice, OfferButton } from "./notice";
import { families, workspace } from "./store";
import { ToolCard } from "./tool-card";

const STEP_ICONS: Record<string, IconName> = { completed: "pass", in_progress: "arrow-right" };
const COMPACTION: Record<string, string> = {
  in_progress: "Compacting the context…",
  completed: "The context was compacted",
  failed: "Compacting failed",
  cancelled: "Compacting was cancelled",
};
const SUBAGENT: Record<string, string> = { running: "working", idle: "done", requires_action: "waiting" };

export function Item({ entry: { value: entry } }: { entry: Signal<Entry> }): JSX.Element | null {
  switch (entry.type) {
    case "user":
      return (
        <div class="user">
          {entry.text}
          <div class="chips">
            {entry.attachments?.map((attachment, index) => (
              <Chip key={index} attachment={attachment} />
            ))}
          </div>
        </div>
      );
    case "agent":
      return (
        <div class="answer copyable">
          <Markdown text={entry.text} />
          <CopyButton text={entry.text} label="Copy as Markdown" />
        </div>
      );
    case "thought":
      return (
        <details class="muted">
          <summary>Thinking</summary>
          <Markdown text={entry.text} />
        </details>
      );
    case "image":
      return <Picture image={entry.image} />;
    case "plan":
      return <Plan entry={entry} />;
    case "fold":
      return <Fold entry={entry} />;
    case "tool":
      return <ToolCard entry={entry} workspace={workspace.value} />;
    case "changes":
      return <ChangesCard entry={entry} workspace={workspace.value} />;
    case "elicitation":
      return <Elicitation entry={entry} />;
    case "notice":
      return (
        <Notice level={entry.level} text={entry.text}>
          {entry.grants.map((grant) => (
            <GrantButton key={grant.value} grant={grant} workspace={workspace.value} />
          ))}
          {entry.offers.map((offer) => (
            <OfferButton key={offer} offer={offer} />
          ))}
        </Notice>
      );
  }
}

function Plan({ entry: { steps, text } }: { entry: PlanEntry }): JSX.Element | null {
  if (steps.length === 0 && !text) return null;
  const done = steps.filter(({ status }) => status === "completed").length;
  return (
    <details class="card plan" open>
      <summary>Plan{steps.length > 0 && `: ${done} of ${steps.length} done`}</summary>
      <Markdown text={text} />
      <ul>
        {steps.map(({ content, status }, index) => (
          <li key={index} class={status === "completed" ? "muted" : undefined}>
            <Icon name={STEP_ICONS[status] ?? "circle-large-outline"} label={status.replace("_", " ")} />
            {content}
          </li>
        ))}
      </ul>
    </details>
  );
}

function Fold({ entry: { id, kind, title, text, state = "" } }: { entry: FoldEntry }): JSX.Element {
  const heading = {
    compaction: COMPACTION[state] ?? "Compacting the context",
    message: "A message between agents",
    subagent: [visible(title) || "A sub-agent", SUBAGENT[state]].filter(Boolean).join(" · "),
  }[kind];
  return (
    <details class={kind} open={kind === "subagent"}>
      <summary>{heading}</summary>
      <div class="nested">
        {text && <Markdown text={text} />}
        {families.value.get(id)?.map((child) => (
          <Item key={child.peek().id} entry={child} />
        ))}
      </div>
    </details>
  );
}
