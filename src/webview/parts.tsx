import type { JSX } from "preact";
import type { Outcome } from "../history/record";
import type { Option } from "../policy/action";
import { citeRule, type Rule } from "../policy/rule";
import type { JudgedLocation } from "../policy/steps";
import { visible } from "../text/visible";
import { shortPath } from "../text/words";
import { Icon, type IconName } from "./icon";

export const OUTCOME_MARKS: Record<Outcome, { icon: IconName; label: string }> = {
  allowed: { icon: "pass", label: "Allowed" },
  denied: { icon: "error", label: "Denied" },
  unapproved: { icon: "warning", label: "Unapproved" },
  cancelled: { icon: "circle-slash", label: "Cancelled" },
};

export function OutcomeMark({ outcome }: { outcome: Outcome }): JSX.Element {
  const { icon, label } = OUTCOME_MARKS[outcome] ?? { icon: "question", label: outcome };
  return (
    <span class={`outcome ${outcome}`}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

interface PathProps {
  workspace: string;
  open: (path: string) => void;
}

export function PathLink({ path, workspace, open }: PathProps & { path: string }): JSX.Element {
  return (
    <button type="button" class="link path" title={visible(path)} onClick={() => open(path)}>
      {visible(shortPath(path, workspace)) || "(no path)"}
    </button>
  );
}

export function LocationLine({ location, ...rest }: PathProps & { location: JudgedLocation }): JSX.Element {
  const { path, realPath, inScope } = location;
  return (
    <li class="location">
      {inScope ? (
        <PathLink path={realPath ?? path} {...rest} />
      ) : (
        <PathLink path={path} {...rest} open={() => rest.open(realPath ?? path)} />
      )}
      {!inScope && <span class="flag">out of scope</span>}
      {!inScope && realPath !== path && (
        <div class="muted">
          {realPath === null ? "It cannot be told where this leads." : `Real path: ${visible(realPath)}`}
        </div>
      )}
    </li>
  );
}

export function RuleLine({ rule }: { rule: Rule | null }): JSX.Element | null {
  return rule ? <div class="rule muted">Rule: {visible(citeRule(rule))}</div> : null;
}

export function Offered({ options, selected }: { options: Option[]; selected?: string | null }): JSX.Element | null {
  if (options.length === 0) return null;
  return (
    <ul class="offered" aria-label="Options that the agent offered">
      {options.map(({ optionId, name, kind }, index) => (
        <li key={index} class={optionId === selected ? "selected" : undefined} title={visible(kind)}>
          {optionId === selected && <Icon name="check" label="Selected" />}
          {visible(name || kind)}
        </li>
      ))}
    </ul>
  );
}

const TODAY = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const EARLIER = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

export function when(stamp: string | number): string {
  const time = new Date(stamp);
  if (Number.isNaN(time.getTime())) return "";
  return (time.toDateString() === new Date().toDateString() ? TODAY : EARLIER).format(time);
}
