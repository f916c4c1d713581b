import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Facet, Filter } from "../../history/filter";
import { OUTCOMES } from "../../history/record";
import type { Count } from "../../history/tally";
import { visible } from "../../text/visible";
import { shortPath } from "../../text/words";
import { Icon } from "../icon";
import { OUTCOME_MARKS, when } from "../parts";
import { narrow, query, resetFilter, surroundings, tally } from "./store";
import { stretch, TimelineBars } from "./timeline";

const HOUR = 3_600_000;
const PERIODS = {
  "Last hour": HOUR,
  "Last 24 hours": 24 * HOUR,
  "Last 7 days": 168 * HOUR,
  "Last 30 days": 720 * HOUR,
};
const LABELS = { kind: "Kind", source: "Source", agent: "Agent", session: "Session", workspace: "Workspace" };
const SOURCE_NAMES: Record<string, string> = {
  permission: "permission request",
  read: "lent read",
  write: "lent write",
  terminal: "lent terminal",
  disk: "never asked",
};

type Listed = keyof typeof LABELS;

export function Filters(): JSX.Element {
  const isOpen = useSignal(false);
  const { filter, tab } = query.value;
  const timeline = tally.value?.timeline;
  return (
    <>
      <search>
        <input
          type="search"
          aria-label="Search decisions"
          placeholder="Search decisions"
          maxLength={500}
          value={filter.text ?? ""}
          onInput={(event) => narrow({ text: event.currentTarget.value })}
        />
        <button
          type="button"
          class="quiet"
          aria-label="Filters"
          title="Filters"
          aria-expanded={isOpen.value}
          onClick={() => (isOpen.value = !isOpen.value)}
        >
          <Icon name="filter" />
        </button>
      </search>
      {isOpen.value && (
        <div class="facets">
          {(Object.keys(LABELS) as Listed[]).map((facet) => (
            <FacetChoice key={facet} facet={facet} />
          ))}
          <PeriodChoice />
        </div>
      )}
      {(tab === "history" || Boolean(filter.outcome?.length)) && (
        <div class="overview">
          <Outcomes />
          {tab === "history" && timeline && <TimelineBars timeline={timeline} />}
        </div>
      )}
      <Chosen filter={filter} />
    </>
  );
}

function Outcomes(): JSX.Element {
  const chosen = query.value.filter.outcome ?? [];
  return (
    <div class="outcomes" role="group" aria-label="Outcome">
      {OUTCOMES.map((outcome) => {
        const amount = tally.value?.counts.outcome.find(({ value }) => value === outcome)?.count ?? 0;
        const isChosen = chosen.includes(outcome);
        const { icon, label } = OUTCOME_MARKS[outcome];
        const toggle = (): void =>
          narrow({ outcome: isChosen ? chosen.filter((each) => each !== outcome) : [...chosen, outcome] });
        return (
          (amount > 0 || isChosen) && (
            <button
              key={outcome}
              type="button"
              class={`quiet outcome ${outcome}`}
              aria-pressed={isChosen}
              aria-label={`${label}: ${amount}`}
              title={`${label}: ${amount.toLocaleString("en")}`}
              onClick={toggle}
            >
              <Icon name={icon} />
              {amount.toLocaleString("en", { notation: "compact" })}
            </button>
          )
        );
      })}
    </div>
  );
}

function FacetChoice({ facet }: { facet: Listed }): JSX.Element {
  const chosen = query.value.filter[facet] ?? [];
  const counts = tally.value?.counts[facet] ?? [];
  const own = facet === "workspace" ? (surroundings.value?.workspaces ?? []) : [];
  const options = [
    { values: [], text: "All" },
    ...(own.length > 0
      ? [{ values: own, text: `This workspace (${total(counts.filter(({ value }) => own.includes(value)))})` }]
      : []),
    ...counts
      .filter(({ value }) => !own.includes(value))
      .map((each) => ({ values: [each.value], text: `${nameOf(facet, each.value)} (${total([each])})` })),
  ];
  if (!options.some(({ values }) => values.join() === chosen.join()))
    options.push({ values: [...chosen], text: `${nameOf(facet, chosen[0] ?? "")} (0)` });
  return (
    <label>
      {LABELS[facet]}
      <select
        value={chosen.join()}
        onChange={(event) => narrow({ [facet]: options[event.currentTarget.selectedIndex]?.values })}
      >
        {options.map(({ values, text }) => (
          <option key={values.join()} value={values.join()}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

function PeriodChoice(): JSX.Element {
  const { since, until } = query.value.filter;
  const choose = (name: string): void => {
    const period = PERIODS[name as keyof typeof PERIODS];
    narrow({ since: period && Date.now() - period, until: undefined });
  };
  return (
    <label>
      Time
      <select value="" onChange={(event) => choose(event.currentTarget.value)}>
        {since !== undefined && <option value="">{stretch(since, until)}</option>}
        <option value={since === undefined ? "" : "all"}>All</option>
        {Object.keys(PERIODS).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}

/** The filters that no control in sight shows. */
function Chosen({ filter }: { filter: Filter }): JSX.Element {
  const { id, file, since, until, workspace } = filter;
  const own = surroundings.value?.workspaces ?? [];
  const chips: [text: string, remove: () => void][] = [];
  if (id) chips.push(["One decision", resetFilter]);
  if (file) chips.push([visible(shortPath(file, own[0] ?? "")), resetFilter]);
  if (since !== undefined) chips.push([stretch(since, until), () => narrow({ since: undefined, until: undefined })]);
  for (const facet of ["kind", "source", "agent", "session"] as const)
    for (const value of filter[facet] ?? []) chips.push([nameOf(facet, value), () => narrow({ [facet]: undefined })]);
  if (workspace && workspace.join() !== own.join())
    chips.push([visible(workspace[0] ?? "All workspaces"), () => narrow({ workspace: own })]);
  return (
    <ul class="chosen" aria-label="Filters in use">
      {chips.map(([text, remove]) => (
        <li key={text}>
          <button
            type="button"
            class="secondary"
            title={`Remove the filter ${text}`}
            aria-label={`Remove the filter ${text}`}
            onClick={remove}
          >
            <span>{text}</span>
            <Icon name="close" />
          </button>
        </li>
      ))}
    </ul>
  );
}

function nameOf(facet: Facet, value: string): string {
  if (facet !== "session") return visible((facet === "source" && SOURCE_NAMES[value]) || value);
  const known = tally.value?.counts.session.find((each) => each.value === value);
  return visible(surroundings.value?.sessions[value] ?? (known ? `${known.agent}, ${when(known.newest)}` : value));
}

function total(counts: Count[]): string {
  return counts.reduce((sum, { count }) => sum + count, 0).toLocaleString("en");
}
