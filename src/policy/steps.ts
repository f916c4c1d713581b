import type { Action, Location } from "./action";
import { type Ceiling, kindsOf, nameCeiling } from "./ceiling";
import { partsOf, type Verdict } from "./decide";
import { approvals } from "./options";
import type { Context, Policy } from "./profile";
import { explain } from "./reason";
import { citeRule, PROTECTED, type Rule } from "./rule";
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

/** What the steps are told from: an action as it is judged now, or a record. */
export interface Account {
  action: Action;
  locations: JudgedLocation[];
  policy: Policy;
  ceiling: Ceiling;
  decision: Verdict["decision"];
  reason?: string;
  rule?: Rule | null;
  why?: string;
}

const FAILING_STEP: Record<string, number> = {
  "above-ceiling": 0,
  "location-out-of-scope": 1,
  "no-selectable-option": 3,
};

/** How the gate came to its verdict, step by step. */
export function stepsOf(account: Account): Step[] {
  const { action, locations, decision, reason = "" } = account;
  const ceiling = kindsOf(account.ceiling);
  const kinds = new Set([...partsOf(action).map(({ kind }) => kind), ...(action.alsoKinds ?? [])]);
  if (action.kind === "edit" && action.command !== undefined) kinds.add("execute");
  const places = locations.map(
    ({ path, realPath, inScope }) => `${realPath ?? path} is ${inScope ? "in" : "out of"} scope`,
  );
  const details: [Step["step"], string][] = [
    [
      "ceiling",
      [...kinds]
        .map((kind) => `${kind} is ${ceiling.includes(kind) ? "in" : "not in"} "${nameCeiling(ceiling)}"`)
        .join("; "),
    ],
    ["location", places.join("; ") || "it names no location"],
    ["policy", policyDetail(account)],
    ["option", optionDetail(action)],
  ];
  const failed = decision === "deny" ? (FAILING_STEP[reason] ?? 2) : details.length;
  // What is not lent is refused before the first step.
  const first = reason.endsWith("not-lent") ? 2 : 0;
  return details.map(([step, detail], index) => {
    if (index < first || index > failed) return { step, result: "not reached", detail: "" };
    const asks = step === "policy" && decision === "ask";
    return { step, result: index === failed ? "failed" : asks ? "asks" : "passed", detail };
  });
}

export function describeStep({ step, result, detail }: Step, index: number): string {
  return `${index + 1}. ${step}, ${result}${detail && `: ${detail}`}`;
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

/** For a verdict that an allow rule could have changed. */
export function whyNotAllowed(action: Action, context: Context, verdict: Verdict): string | undefined {
  if (verdict.decision !== "ask" && verdict.reason !== "not-allowlisted") return undefined;
  if (verdict.decision === "ask" && !verdict.rule && approvals(action.options).length > 1)
    return "only a person can choose among several ways to allow it";
  const uncovered = uncoveredCommands(subjectOf(action, context.scope), context).map(({ words }) => words.join(" "));
  const what = uncovered.join(", ") || (action.writes?.length ? "the file that it writes" : "it");
  return whyAsked(action, context, verdict) ?? `no allow rule covers ${what}`;
}

function policyDetail({ policy, reason, rule, why }: Account): string {
  if (why || rule) return why ?? `the rule ${citeRule(rule as Rule)}`;
  if (reason === "no-selectable-option") return `the policy ${policy} does not deny it`;
  if (reason === "allowed-by-policy") return `the policy ${policy} allows it`;
  return reason ? explain(reason) : `the policy ${policy} leaves it to you`;
}

function optionDetail({ source, options }: Action): string {
  if (source !== "permission") return "a lent call needs none";
  const names = approvals(options).map(({ name }) => `"${name}"`);
  return `${names.join(" or ") || "no option"} allows it once`;
}
