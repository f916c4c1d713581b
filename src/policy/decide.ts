import { type Action, isChange } from "./action";
import { approvals } from "./options";
import { type Context, lends, type Profile } from "./profile";
import type { Reason } from "./reason";
import type { Rule } from "./rule";
import { findAllow, findGuard } from "./rules";
import { inScope, inScratch } from "./scope";
import { allCommands, programOf } from "./shell/line";
import { type Subject, subjectOf } from "./subject";

export type Verdict = { rule?: Rule } & ({ decision: "allow" | "deny"; reason: Reason } | { decision: "ask" });

/** The gate. Its first two steps bind every policy, and the person too. */
export function decide(action: Action, context: Context): Verdict {
  const { profile } = context;
  if (action.source !== "permission" && !lends(profile, action.source)) return deny("not-lent");
  if (action.source === "terminal" && !runsListedCommands(action, profile)) return deny("command-not-lent");
  const parts = partsOf(action);
  for (const kind of action.alsoKinds ?? []) parts.push({ ...action, kind });
  if (!parts.every((part) => underCeiling(part, profile))) return deny("above-ceiling");
  if (!parts.every((part) => locationsInScope(part, context))) return deny("location-out-of-scope");
  const verdict = parts.map((part) => applyPolicyAndRules(part, context)).reduce(strictest);
  return withOption(action, verdict);
}

/** The action itself, and each file that its command redirects into as an edit of that file. */
export function partsOf(action: Action): Action[] {
  const { source, tool, cwd, options, writes = [] } = action;
  return [action, ...writes.map((locations): Action => ({ source, tool, kind: "edit", cwd, locations, options }))];
}

function runsListedCommands({ line }: Action, { terminal: { allowedCommands } }: Profile): boolean {
  if (allowedCommands.length === 0) return true;
  if (!line || line.incomplete || line.foreign) return false;
  return allCommands(line.commands).every(({ words }) => allowedCommands.includes(programOf(words[0] ?? "")));
}

function underCeiling({ kind, command }: Action, { ceiling }: Profile): boolean {
  // A diff makes any request an edit, and must not carry a command past the ceiling that way.
  const smugglesCommand = kind === "edit" && command !== undefined && !ceiling.includes("execute");
  return ceiling.includes(kind) && !smugglesCommand;
}

function locationsInScope({ kind, locations }: Action, { profile, scope }: Context): boolean {
  return locations.every(({ realPath }) => inScope(realPath, kind, profile, scope));
}

function applyPolicyAndRules(action: Action, context: Context): Verdict {
  if (context.profile.policy === "deny") return deny("denied-by-policy");
  const subject = subjectOf(action, context.scope);
  const guard = findGuard(subject, context);
  if (guard?.decision === "deny") return deny("denied-by-rule", guard.rule);
  if (context.covered) return allow("covered-by-approval");
  const answer = applyPolicy(subject, context);
  return guard ? strictest({ decision: "ask", rule: guard.rule }, answer) : answer;
}

function applyPolicy(subject: Subject, context: Context): Verdict {
  const { action } = subject;
  const { policy, allowedTools } = context.profile;
  if (action.source === "read") return allow("allowed-by-policy");
  if (isOwnBusiness(action, context)) return allow("own-scratch");
  const changesUnknownFiles = isChange(action.kind) && action.locations.length === 0;
  const runsUnknownCommand =
    action.kind === "execute" && (!action.line || (action.line.unreadable && !action.line.foreign));
  if (policy === "auto-approve") return changesUnknownFiles ? ASK : allow("allowed-by-policy");
  if (!changesUnknownFiles && !runsUnknownCommand) {
    const tool = allowedTools.find((name) => name.toLowerCase() === subject.tool);
    const rule: Rule | undefined = tool
      ? { decision: "allow", tool, origin: "allowedTools" }
      : findAllow(subject, context);
    if (rule) return allow("allowed-by-rule", rule);
  }
  return policy === "ask" ? ASK : deny("not-allowlisted");
}

function isOwnBusiness({ kind, command, locations }: Action, { scope }: Context): boolean {
  const onFiles = command === undefined && (isChange(kind) || kind === "read" || kind === "search");
  return onFiles && locations.length > 0 && locations.every(({ realPath }) => inScratch(realPath, scope));
}

function withOption(action: Action, verdict: Verdict): Verdict {
  if (verdict.decision === "deny" || action.source !== "permission") return verdict;
  const offered = approvals(action.options).length;
  if (offered === 0) return deny("no-selectable-option");
  // Several ways to approve differ only in their labels, which a person can read and the gate cannot.
  return offered === 1 ? verdict : strictest(verdict, ASK);
}

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };
const ASK: Verdict = { decision: "ask" };

/** Of two that are equally strict, the first, unless only the second can name a rule. */
function strictest(first: Verdict, second: Verdict): Verdict {
  const difference = STRICTNESS[second.decision] - STRICTNESS[first.decision];
  return difference > 0 || (difference === 0 && !first.rule && second.rule) ? second : first;
}

function allow(reason: Reason, rule?: Rule): Verdict {
  return { decision: "allow", reason, rule };
}

function deny(reason: Reason, rule?: Rule): Verdict {
  return { decision: "deny", reason, rule };
}
