import { FACETS, type Facet, type Filter, failingFacets } from "./filter";
import { OUTCOMES } from "./record";
import type { Hits } from "./scan";

const MAX_VALUES = 50;
const MAX_BARS = 24;
const MINUTE = 60_000;
const STEPS = [
  1000,
  5000,
  15_000,
  ...[1, 5, 15, 60, 180, 360].map((minutes) => minutes * MINUTE),
  ...[1, 2, 7, 30, 90, 365].map((days) => days * 1440 * MINUTE),
];

export interface Count {
  value: string;
  count: number;
  /** The time and the agent of its newest decision. */
  newest: number;
  agent: string;
}

export interface Timeline {
  start: number;
  step: number;
  /** For each stretch of time, a count for each outcome. */
  bars: number[][];
}

export interface Tally {
  total: number;
  /** What each value would leave if it were chosen in place of the facet's present choice. The most recent come first. */
  counts: Record<Facet, Count[]>;
  timeline?: Timeline;
}

export function tally(segments: Hits[], filter: Filter): Tally {
  const { since = -Infinity, until = Infinity } = filter;
  const values = new Map(FACETS.map((facet) => [facet, new Map<string, Count>()]));
  let [total, first, last] = [0, Infinity, -Infinity];
  const outcomes = segments.map(({ cells, cell, time }) => {
    const sums = cells.map(() => ({ count: 0, oldest: Infinity, newest: -Infinity }));
    time.forEach((at, row) => {
      const sum = sums[cell[row] as number];
      if (!sum || at < since || at >= until) return;
      sum.count++;
      sum.oldest = Math.min(sum.oldest, at);
      sum.newest = Math.max(sum.newest, at);
    });
    return cells.map((facets, index) => {
      const { count, oldest, newest } = sums[index] as (typeof sums)[number];
      const failing = failingFacets(facets, filter);
      if (count === 0 || failing.length > 1) return -1;
      for (const facet of failing[0] ? failing : FACETS) {
        const [value, counts] = [facets[facet], values.get(facet)];
        const known = counts?.get(value) ?? { value, count: 0, newest, agent: facets.agent };
        known.count += count;
        known.newest = Math.max(known.newest, newest);
        counts?.set(value, known);
      }
      if (failing[0]) return -1;
      [total, first, last] = [total + count, Math.min(first, oldest), Math.max(last, newest)];
      return OUTCOMES.indexOf(facets.outcome);
    });
  });
  const counts = [...values].map(([facet, known]) => [
    facet,
    [...known.values()].sort((a, b) => b.newest - a.newest).slice(0, MAX_VALUES),
  ]);
  const timeline = total > 0 ? emptyTimeline(first, last) : undefined;
  for (const [index, { cell, time }] of timeline ? segments.entries() : []) {
    const { start, step, bars } = timeline as Timeline;
    time.forEach((at, row) => {
      const outcome = outcomes[index]?.[cell[row] as number] ?? -1;
      const bar = bars[Math.floor((at - start) / step)];
      if (bar && outcome >= 0 && at >= since && at < until) bar[outcome] = (bar[outcome] as number) + 1;
    });
  }
  return { total, counts: Object.fromEntries(counts), timeline };
}

/** Its bars begin at round local times. */
function emptyTimeline(first: number, last: number): Timeline {
  const step = STEPS.find((each) => (last - first) / each < MAX_BARS - 1) ?? Math.ceil((last - first) / (MAX_BARS - 2));
  const offset = new Date(last).getTimezoneOffset() * MINUTE;
  const end = (Math.floor((last - offset) / step) + 1) * step + offset;
  return { start: end - MAX_BARS * step, step, bars: Array.from({ length: MAX_BARS }, () => OUTCOMES.map(() => 0)) };
}
