import { type Action, isChange } from "./action";
import { approvals } from "./options";
import { lends, type Profile } from "./profile";
import type { Reason } from "./reason";
import { inScope, type Scope } from "./scope";

export type Verdict = { decision: "allow" | "deny"; reason: Reason } | { decision: "ask" };

export interface Context {
  profile: Profile;
  scope: Scope;
  /** An approval earlier in the turn covers this lent call. */
  covered?: boolean;
}

/** The gate. Its first two steps bind every policy, and the person too. */
export function decide(action: Action, context: Context): Verdict {
  const { profile } = context;
  if (action.source !== "permission" && !lends(profile, action.source)) return deny("not-lent");
  if (!underCeiling(action, profile)) return deny("above-ceiling");
  if (!locationsInScope(action, context)) return deny("location-out-of-scope");
  return withOption(action, applyPolicy(action, context));
}

function underCeiling({ kind, command }: Action, { ceiling }: Profile): boolean {
  // A diff makes any request an edit, and must not carry a command past the ceiling that way.
  const smugglesCommand = kind === "edit" && command !== undefined && !ceiling.includes("execute");
  return ceiling.includes(kind) && !smugglesCommand;
}

function locationsInScope({ kind, locations }: Action, { profile, scope }: Context): boolean {
  return locations.every(({ realPath }) => inScope(realPath, kind, profile, scope));
}

function applyPolicy(action: Action, { profile, covered }: Context): Verdict {
  if (profile.policy === "deny") return deny("denied-by-policy");
  if (action.source === "read") return allow("allowed-by-policy");
  if (covered) return allow("covered-by-approval");
  const changesUnknownFiles = isChange(action.kind) && action.locations.length === 0;
  const runsUnknownCommand = action.kind === "execute" && action.command === undefined;
  if (profile.policy === "auto-approve") return changesUnknownFiles ? ASK : allow("allowed-by-policy");
  if (isAllowedTool(action, profile) && !changesUnknownFiles && !runsUnknownCommand) return allow("allowed-by-rule");
  return profile.policy === "ask" ? ASK : deny("not-allowlisted");
}

function isAllowedTool(action: Action, { allowedTools }: Profile): boolean {
  const tool = action.tool?.toLowerCase();
  return allowedTools.some((name) => name.toLowerCase() === tool);
}

function withOption(action: Action, verdict: Verdict): Verdict {
  if (verdict.decision === "deny" || action.source !== "permission") return verdict;
  const offered = approvals(action.options).length;
  if (offered === 0) return deny("no-selectable-option");
  // Several ways to approve differ only in their labels, which a person can read and the gate cannot.
  return offered === 1 ? verdict : ASK;
}

const ASK: Verdict = { decision: "ask" };

function allow(reason: Reason): Verdict {
  return { decision: "allow", reason };
}

function deny(reason: Reason): Verdict {
  return { decision: "deny", reason };
}
