import { KINDS, type Kind } from "./action";

const READS: readonly Kind[] = ["read", "search", "think"];
const EDITS: readonly Kind[] = ["edit", "delete", "move"];

export const CEILINGS = {
  none: [],
  reads: READS,
  edits: EDITS,
  "reads-and-edits": [...READS, ...EDITS],
  unrestricted: KINDS,
} satisfies Record<string, readonly Kind[]>;

export type CeilingName = keyof typeof CEILINGS;
export type Ceiling = CeilingName | readonly Kind[];

export const CEILING_NAMES = Object.keys(CEILINGS) as CeilingName[];

export function kindsOf(ceiling: Ceiling): readonly Kind[] {
  return typeof ceiling === "string" ? CEILINGS[ceiling] : ceiling;
}

/** The name of the set that holds exactly these kinds, or else the list. */
export function shortCeiling(kinds: readonly Kind[]): Ceiling {
  const isSame = (set: readonly Kind[]): boolean =>
    set.every((kind) => kinds.includes(kind)) && kinds.every((kind) => set.includes(kind));
  return CEILING_NAMES.find((name) => isSame(CEILINGS[name])) ?? [...new Set(kinds)];
}

export function nameCeiling(kinds: readonly Kind[]): string {
  return [shortCeiling(kinds)].flat().join(", ");
}
