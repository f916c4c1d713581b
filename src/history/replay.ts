import { decide } from "../policy/decide";
import type { Context } from "../policy/profile";
import { explain } from "../policy/reason";
import type { Rule } from "../policy/rule";
import { messageOf } from "../text/words";
import { recordedAction } from "./judgement";
import type { DecisionRecord } from "./record";

/** The gate's context for a record under a profile, as the settings have that now. It throws if there can be none. */
export type ContextFor = (record: DecisionRecord, profile: string) => Context;

export interface Replayed {
  outcome: "allowed" | "denied" | "asked" | "unknown";
  reason: string | null;
  rule: Rule | null;
  /** The reason in words, or why it cannot be judged. */
  detail?: string;
}

const OUTCOME_OF = { allow: "allowed", deny: "denied", ask: "asked" } as const;

/** Denials that hold whatever the part that was cut or masked had said. */
const CERTAIN = new Set(["not-lent", "above-ceiling", "location-out-of-scope", "denied-by-policy"]);

/** What the gate would answer under the profile, or undefined if that is what it answered then. */
export function replay(record: DecisionRecord, profile: string, contextFor: ContextFor): Replayed | undefined {
  const { gate } = record;
  try {
    const action = recordedAction(record);
    if (!action || !gate) return undefined;
    const context = contextFor(record, profile);
    const verdict = decide(action, {
      profile: context.profile,
      scope: context.scope,
      covered: gate.reason === "covered-by-approval",
    });
    const reason = verdict.decision === "ask" ? null : verdict.reason;
    if (gate.partial && !CERTAIN.has(reason ?? "")) return unknown("The record was cut or masked too far to judge.");
    if (verdict.decision === gate.decision) return undefined;
    return {
      outcome: OUTCOME_OF[verdict.decision],
      reason,
      rule: verdict.rule ?? null,
      detail: reason ? explain(reason) : undefined,
    };
  } catch (error) {
    return unknown(messageOf(error));
  }
}

function unknown(detail: string): Replayed {
  return { outcome: "unknown", reason: null, rule: null, detail };
}
