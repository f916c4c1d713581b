import type { JSX } from "preact";
import { OUTCOMES } from "../../history/record";
import type { Timeline } from "../../history/tally";
import { when } from "../parts";
import { narrow } from "./store";

const RANGE = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
const SECONDS = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

export function stretch(since: number, until?: number): string {
  if (until === undefined) return `Since ${when(since)}`;
  return (until - since < 60_000 ? SECONDS : RANGE).formatRange(since, until);
}

export function TimelineBars({ timeline: { start, step, bars } }: { timeline: Timeline }): JSX.Element {
  const sum = (counts: number[]): number => counts.reduce((all, count) => all + count, 0);
  const tallest = Math.max(...bars.map(sum));
  return (
    <div class="timeline" role="group" aria-label="Timeline of outcomes">
      {bars.map((counts, index) => {
        if (sum(counts) === 0) return <span key={index} />;
        const [since, until] = [start + index * step, start + (index + 1) * step];
        const parts = OUTCOMES.flatMap((outcome, at) => (counts[at] ? { outcome, count: counts[at] } : []));
        const label = `${stretch(since, until)}: ${parts.map(({ outcome, count }) => `${count} ${outcome}`).join(", ")}`;
        return (
          <button key={index} type="button" title={label} aria-label={label} onClick={() => narrow({ since, until })}>
            {parts.map(({ outcome, count }) => (
              <span key={outcome} class={outcome} style={{ height: `${(100 * count) / tallest}%` }} />
            ))}
          </button>
        );
      })}
    </div>
  );
}
