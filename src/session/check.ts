import type { Facts } from "../agents/claim";
import { decide, type Verdict } from "../policy/decide";
import type { Context } from "../policy/profile";
import { explain } from "../policy/reason";
import { describeStep, type JudgedLocation, judgeLocations, type Step, stepsOf, whyNotAllowed } from "../policy/steps";
import { visible } from "../text/visible";
import { actionOf, ONCE } from "./request";

export type Check = Verdict & { profile: string; steps: Step[]; locations: JudgedLocation[] };

/** What the gate would answer. Nothing is run, and nothing is recorded. */
export function check(facts: Facts, context: Context): Check {
  const cwd = context.scope.workspace[0]?.realPath ?? "";
  const action = actionOf({ source: "permission", facts, options: ONCE }, cwd, context);
  const verdict = decide(action, context);
  const { name, policy, ceiling } = context.profile;
  const locations = judgeLocations(action, context);
  const why = whyNotAllowed(action, context, verdict);
  return {
    ...verdict,
    profile: name,
    steps: stepsOf({ ...verdict, action, locations, policy, ceiling, why }),
    locations,
  };
}

export function checkLines(result: Check): { verdict: string; steps: string[] } {
  const why = result.decision === "ask" ? "You would be asked." : `${explain(result.reason)} [${result.reason}]`;
  return {
    verdict: visible(`${result.decision} (profile ${result.profile}). ${why}`),
    steps: result.steps.map(describeStep).map(visible),
  };
}
