import type { DecisionRecord } from "./record";

export const FACETS = ["outcome", "kind", "source", "agent", "session", "workspace"] as const;
export type Facet = (typeof FACETS)[number];
export type Facets = Pick<DecisionRecord, Facet>;

/** What a record's own text must hold. */
export interface Needles {
  /** In any letter case. */
  text?: string;
  /** The real path of a file or folder that the action names. */
  file?: string;
  id?: string;
}

/** Every part that is given must match. A facet lists the values that it admits; an empty list admits all. */
export interface Filter extends Needles, Partial<Record<Facet, readonly string[]>> {
  /** In milliseconds. The first is included, and the second is not. */
  since?: number;
  until?: number;
}

export function failingFacets(facets: Facets, filter: Filter): Facet[] {
  // A session is also known by the start of its id.
  const admits = (facet: Facet, value: string): boolean =>
    facet === "session" ? facets.session.startsWith(value) : facets[facet] === value;
  return FACETS.filter((facet) => filter[facet]?.length && !filter[facet].some((value) => admits(facet, value)));
}

/** Routine reads are folded away, unless they may be what the person is looking for. */
export function foldsReads({ text, file, id, source, kind }: Filter): boolean {
  return !text && !file && !id && !source?.length && !kind?.length;
}
