import type { Action } from "../policy/action";
import { decide } from "../policy/decide";
import type { Context } from "../policy/profile";
import type { RuleFields } from "../policy/rule";
import { inWorkspace, suggestRules, withRules } from "../policy/suggest";
import type { Filter } from "./filter";
import { recordedAction } from "./judgement";
import type { History } from "./query";
import type { DecisionRecord } from "./record";
import type { ContextFor } from "./replay";

const MIN_APPROVALS = 3;
const MAX_APPROVALS = 5000;
const MAX_SUGGESTIONS = 20;

export interface Suggested {
  profile: string;
  workspace: string;
  label: string;
  /** As they would be saved. */
  rules: RuleFields[];
  /** How many prompts they would have spared. */
  spared: number;
}

interface Asked {
  record: DecisionRecord;
  action: Action;
  times: number;
}

interface Candidate extends Omit<Suggested, "spared"> {
  /** 0 is the narrowest. */
  width: number;
  from: Asked[];
}

/** The narrowest rules for what the person approved again and again, none of which covers anything that they rejected. */
export function suggestFromHistory(
  history: History,
  workspace: Filter["workspace"],
  contextFor: ContextFor,
): Suggested[] {
  const answers = (outcome: string): Iterable<DecisionRecord> =>
    history.search({ text: "-by-user", workspace, outcome: [outcome] }).records();
  const approved = alike(answers("allowed"), "allowed-by-user", MAX_APPROVALS).filter(
    ({ record }) => !record.gate?.partial,
  );
  const rejected = alike(answers("denied"), "rejected-by-user", Infinity);
  const chosen: Suggested[] = [];
  const spared = new Set<Asked>();
  const prompts = (asked: Asked[]): number => asked.reduce((sum, { times }) => sum + times, 0);
  const candidates = candidatesFor(approved, contextFor).sort(
    (a, b) => a.width - b.width || prompts(b.from) - prompts(a.from),
  );
  for (const candidate of candidates) {
    const { profile, label, rules, from } = candidate;
    // A wider rule is offered only for what the narrower ones leave.
    if (chosen.length === MAX_SUGGESTIONS || prompts(from.filter((asked) => !spared.has(asked))) < MIN_APPROVALS)
      continue;
    const beside = chosen.filter((other) => other.profile === profile && other.workspace === candidate.workspace);
    const together = newlyAllowed(candidate, [...beside.flatMap((other) => other.rules), ...rules], contextFor);
    if (rejected.some(together)) continue;
    const own = approved
      .filter(({ record }) => record.profile === profile)
      .filter(newlyAllowed(candidate, rules, contextFor));
    for (const asked of own) spared.add(asked);
    chosen.push({ profile, workspace: candidate.workspace, label, rules, spared: prompts(own) });
  }
  return chosen.sort((a, b) => b.spared - a.spared);
}

/** The newest answers with this reason, each action once. */
function alike(records: Iterable<DecisionRecord>, reason: string, limit: number): Asked[] {
  const answers = new Map<string, Asked>();
  let left = limit;
  for (const record of records) {
    if (record.reason !== reason) continue;
    if (left-- === 0) break;
    const { profile, workspace, agent, source, tool, kind, command, cwd, url, env, locations, gate } = record;

    const key = JSON.stringify([
      profile,
      workspace,
      agent,
      source,
      tool,
      kind,
      command,
      cwd,
      url,
      env,
      locations,
      gate?.reaches,
    ]);
    const known = answers.get(key);
    // A rejection counts against any rule that could have covered it, so what was hidden is read as a harmless word.
    const plain = gate?.partial ? command?.replace(/\*\*\*|… \[cut: .*\]$/g, "hidden") : command;
    const action = known?.action ?? recordedAction({ ...record, command: plain });
    if (action) answers.set(key, { record, action, times: (known?.times ?? 0) + 1 });
  }
  return [...answers.values()];
}

function candidatesFor(approved: Asked[], contextFor: ContextFor): Candidate[] {
  const candidates = new Map<string, Candidate>();
  for (const asked of approved) {
    const { profile, workspace } = asked.record;
    const context = contextIfAny(asked.record, profile, contextFor);
    if (!context || decide(asked.action, context).decision !== "ask") continue;
    for (const [width, suggestion] of suggestRules(asked.action, context).entries()) {
      const rules = inWorkspace(suggestion, workspace);
      // A few files or pages are no ground for allowing a tool everywhere.
      if (rules.some(({ tool }) => tool) && (asked.action.locations.length > 0 || asked.action.url)) continue;
      const key = JSON.stringify([profile, rules]);
      const candidate = candidates.get(key) ?? { profile, workspace, label: suggestion.label, rules, width, from: [] };
      candidate.from.push(asked);
      candidates.set(key, candidate);
    }
  }
  return [...candidates.values()];
}

function newlyAllowed(
  { profile, workspace }: Candidate,
  rules: RuleFields[],
  contextFor: ContextFor,
): (asked: Asked) => boolean {
  const widened = new Map<Context, Context>();
  return ({ record, action }) => {
    const context = record.workspace === workspace ? contextIfAny(record, profile, contextFor) : undefined;
    if (!context) return false;
    if (!widened.has(context)) widened.set(context, withRules(context, rules));
    return (
      decide(action, widened.get(context) as Context).decision === "allow" &&
      decide(action, context).decision !== "allow"
    );
  };
}

/** The profile may have been removed since. */
function contextIfAny(record: DecisionRecord, profile: string, contextFor: ContextFor): Context | undefined {
  try {
    return contextFor(record, profile);
  } catch {
    return undefined;
  }
}
