import type { Replayed } from "../history/replay";
import { count } from "./words";

export const WOULD = {
  allowed: "Would be allowed.",
  denied: "Would be denied.",
  asked: "Would be asked.",
  unknown: "Cannot be judged.",
};

export function replayWords(replayed: number, totals: Partial<Record<Replayed["outcome"], number>>): string {
  const parts = (["allowed", "asked", "denied", "unknown"] as const).flatMap((outcome) =>
    totals[outcome] ? `${totals[outcome].toLocaleString("en")} ${WOULD[outcome].toLowerCase().slice(0, -1)}` : [],
  );
  return `Of ${count(replayed, "decision")}, ${parts.join(", ") || "none would change"}.`;
}
