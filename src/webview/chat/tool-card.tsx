import { useComputed } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Kind } from "../../policy/action";
import { explain } from "../../policy/reason";
import type { DecisionSummary, OpenQuestion, ToolEntry } from "../../session/entry";
import { visible, visibleLines } from "../../text/visible";
import { cut, shortPath } from "../../text/words";
import { Icon, type IconName } from "../icon";
import { LocationLine, Offered, OutcomeMark, PathLink, RuleLine } from "../parts";
import { DiffLines, Output, Picture } from "./content";
import { GrantButton } from "./grant-button";
import type { Choice } from "./messages";
import { post, revealed } from "./store";

const MAX_FACTS = 30;
const MAX_FACT = 600;

const KIND_ICONS: Record<Kind, IconName> = {
  read: "file",
  search: "search",
  think: "lightbulb",
  edit: "edit",
  delete: "trash",
  move: "arrow-right",
  execute: "terminal",
  fetch: "globe",
  switch_mode: "arrow-swap",
  other: "tools",
};

const STATUS_WORDS: Record<ToolEntry["status"], string> = {
  pending: "pending",
  in_progress: "running",
  completed: "done",
  failed: "failed",
  stopped: "unfinished",
};

const open = (path: string): void => post({ type: "open", path });

export function ToolCard({ entry, workspace }: { entry: ToolEntry; workspace: string }): JSX.Element {
  const { kind, command, paths, output, terminal, questions, decisions } = entry;
  const waiting = questions.length > 0;
  const refused = decisions.length > 0 && decisions.at(-1)?.outcome !== "allowed" && entry.status !== "completed";
  // Some agents give the command or the path as the title, and the card shows those anyway.
  const repeats = entry.title === command || paths.some((path) => path.endsWith(entry.title));
  const title = visible(repeats ? (entry.tool ?? kind) : entry.title);
  const flagged = decisions.flatMap(({ outOfScope }) => outOfScope);
  const links = paths.filter((path) => path !== workspace && !flagged.some((location) => location.path === path));
  const card = useRef<HTMLElement>(null);
  const isRevealed = useComputed(() => revealed.value === entry.id).value;
  useLayoutEffect(() => {
    if (isRevealed) card.current?.scrollIntoView({ block: "center" });
  }, [isRevealed]);
  return (
    <section
      ref={card}
      aria-current={isRevealed}
      class={waiting ? "card waiting" : "card"}
      aria-label={`Tool call: ${title}`}
    >
      <header>
        <Icon name={KIND_ICONS[kind]} label={kind} />
        <span class="title">{title}</span>
        <span class="status muted small">
          {waiting ? "waiting for you" : refused ? "refused" : STATUS_WORDS[entry.status]}
        </span>
      </header>
      {!waiting && command !== undefined && <pre class="command">{visibleLines(command)}</pre>}
      {!waiting && (
        <ul>
          {links.map((path) => (
            <li key={shortPath(path, workspace)}>
              <PathLink path={path} workspace={workspace} open={open} />
            </li>
          ))}
          {flagged.map((location, index) => (
            <LocationLine key={index} location={location} workspace={workspace} open={open} />
          ))}
        </ul>
      )}
      {entry.diffs?.map((diff, index) => (
        <DiffLines key={index} diff={diff} />
      ))}
      {entry.images?.map((image, index) => (
        <Picture key={index} image={image} />
      ))}
      {questions.map((question) => (
        <Ask key={question.id} question={question} />
      ))}
      {decisions.map((decision) => (
        <Decided key={decision.id} decision={decision} workspace={workspace} />
      ))}
      {terminal && (terminal.text || terminal.exit?.exitCode !== 0) && (
        <div class="terminal" tabIndex={0} role="group" aria-label="Terminal output">
          <pre>
            <Output text={terminal.text} />
            {terminal.exit && terminal.exit.exitCode !== 0 && (
              <span class="muted">[{terminal.exit.signal ?? `exit code ${terminal.exit.exitCode}`}]</span>
            )}
          </pre>
        </div>
      )}
      {output && !terminal && (
        <details>
          <summary>Output</summary>
          <pre tabIndex={0}>
            <Output text={output} />
          </pre>
        </details>
      )}
    </section>
  );
}

function Decided({ decision, workspace }: { decision: DecisionSummary; workspace: string }): JSX.Element {
  const { outcome, reason, detail, rule, grant } = decision;
  return (
    <div class="decided">
      <button
        type="button"
        class="link record"
        title="Show in Decisions"
        onClick={() => post({ type: "showDecision", id: decision.id })}
      >
        <OutcomeMark outcome={outcome} />
      </button>{" "}
      <span class="muted">
        {explain(reason)} {reason !== "changed-since-read" && visible(detail ?? "")}
      </span>
      <RuleLine rule={rule} />
      {grant && (
        <div class="buttons">
          <GrantButton grant={grant} workspace={workspace} />
        </div>
      )}
    </div>
  );
}

function Ask({ question }: { question: OpenQuestion }): JSX.Element {
  const { id, summary, options, approvals } = question;
  const button = (label: string, choice: Choice, optionId?: string): JSX.Element => (
    <button
      type="button"
      class={choice === "allow" ? undefined : "secondary"}
      // The second click of a double click may land on the next question's card.
      onClick={(event) => event.detail <= 1 && post({ type: "answer", question: id, choice, optionId })}
    >
      {label}
    </button>
  );
  return (
    <div class="ask">
      <strong>{visible(summary.headline)}</strong>
      {summary.warnings.map((warning) => (
        <div key={warning} class="notice warning">
          <Icon name="warning" />
          <span>{visible(warning)}</span>
        </div>
      ))}
      <dl>
        {summary.facts.slice(0, MAX_FACTS).map(({ label, value }, index) => (
          <div
            key={index}
            class={label === "Command" || label === "Input" ? "wide code" : value.length > 40 ? "wide" : undefined}
          >
            <dt>{label}</dt>
            <dd>{visibleLines(cut(value, MAX_FACT))}</dd>
          </div>
        ))}
      </dl>
      {summary.facts.length > MAX_FACTS && (
        <div class="muted">[cut: {summary.facts.length - MAX_FACTS} more, in the review]</div>
      )}
      {options.length > 0 && <div class="muted small">The agent offers:</div>}
      <Offered options={options} />
      <div class="buttons">
        {button("Review…", "review")}
        {approvals.length > 1
          ? approvals.map(({ name, optionId }) => button(`Allow: ${visible(name)}`, "allow", optionId))
          : button("Allow Once", "allow")}
        {question.offersRules && button("Always Allow…", "always")}
        {button("Reject", "reject")}
      </div>
    </div>
  );
}
