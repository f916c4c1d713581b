import type { Action, Location } from "./action";
import { nameCeiling } from "./ceiling";
import { partsOf, type Verdict } from "./decide";
import type { Context } from "./profile";
import { explain } from "./reason";
import { citeRule, PROTECTED } from "./rule";
import { uncoveredCommands, whyUncovered } from "./rules";
import { inScope } from "./scope";
import { subjectOf } from "./subject";

export interface Step {
  step: "ceiling" | "location" | "policy" | "option";
  result: "passed" | "failed" | "asks" | "not reached";
  detail: string;
}

export interface JudgedLocation extends Location {
  inScope: boolean;
}

/** The action's locations and the files that it redirects into, each as the gate judges it. */
export function judgeLocations(action: Action, { profile, scope }: Context): JudgedLocation[] {
  return partsOf(action).flatMap(({ kind, locations }) =>
    locations.map(({ path, realPath }) => ({ path, realPath, inScope: inScope(realPath, kind, profile, scope) })),
  );
}

/** How the gate came to its verdict, step by step. */
export function stepsOf(action: Action, context: Context, verdict: Verdict): Step[] {
  const { ceiling } = context.profile;
  const reason = verdict.decision === "deny" ? verdict.reason : undefined;
  const kinds = [...new Set(partsOf(action).map(({ kind }) => kind))];
  const locations = judgeLocations(action, context).map(
    (location) => `${location.realPath ?? location.path} is ${location.inScope ? "in" : "out of"} scope`,
  );
  const details: [Step["step"], string][] = [
    [
      "ceiling",
      kinds
        .map((kind) => `${kind} is ${ceiling.includes(kind) ? "in" : "not in"} "${nameCeiling(ceiling)}"`)
        .join("; "),
    ],
    ["location", locations.join("; ") || "it names no location"],
    ["policy", policyDetail(action, context, verdict)],
    ["option", "the agent must offer to allow it once"],
  ];
  const failing: Record<string, number> = { "above-ceiling": 0, "location-out-of-scope": 1, "no-selectable-option": 3 };
  const failed = reason ? (failing[reason] ?? 2) : details.length;
  return details.map(([step, detail], index) => {
    if (index > failed) return { step, result: "not reached", detail: "" };
    const asks = step === "policy" && verdict.decision === "ask";
    return { step, result: index === failed ? "failed" : asks ? "asks" : "passed", detail };
  });
}

/** Why a person is asked, where there is more to say than that the policy asks. */
export function whyAsked(action: Action, context: Context, { rule }: Verdict): string | undefined {
  if (rule?.origin === PROTECTED) return citeRule(rule);
  if (rule) return `it ${rule.decision === "deny" ? "may fall" : "falls"} under the rule ${citeRule(rule)}`;
  if (action.writes?.some((locations) => locations.length === 0))
    return "it writes a file that is known only at run time";
  const why = whyUncovered(subjectOf(action, context.scope), context);
  return why && `no rule can cover it, since ${why}`;
}

function policyDetail(action: Action, context: Context, verdict: Verdict): string {
  if (verdict.decision !== "ask" && verdict.rule) return `the rule ${citeRule(verdict.rule)}`;
  if (verdict.decision !== "ask" && verdict.reason !== "not-allowlisted") return explain(verdict.reason);
  const uncovered = uncoveredCommands(subjectOf(action, context.scope), context).map(({ words }) => words.join(" "));
  const what = uncovered.join(", ") || (action.writes?.length ? "the file that it writes" : "it");
  return whyAsked(action, context, verdict) ?? `no allow rule covers ${what}`;
}
