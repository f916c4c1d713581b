import { callStatusOf } from "../history/calls";
import { recordedAction } from "../history/judgement";
import type { DecisionRecord } from "../history/record";
import { holds } from "../policy/scope";
import { type Step, stepsOf } from "../policy/steps";
import { type FileChange, isAboutFile } from "../snapshots/format";
import { findTurn, storeFolder } from "../snapshots/store";
import { duration } from "../text/words";

const MAX_FILES = 20;

const CALL_WORDS: Record<string, string> = {
  completed: "The tool call completed.",
  failed: "The tool call failed.",
  stopped: "The tool call was left unfinished.",
};

const SANDBOX_WORDS: Record<string, string> = {
  off: "off",
  "read-only": "on, with the workspace read-only",
  narrowed: "on, with part of the workspace writable",
  writable: "on",
};

export interface Explanation {
  /** None for what the gate never judged. */
  steps: Step[];
  facts: { label: string; value: string }[];
  /** What the turn changed that this decision may account for. */
  files: FileChange[];
}

/** Why a decision went as it did, and what came of it. */
export function explainDecision(record: DecisionRecord, state: string): Explanation {
  const { gate, locations, rule, agent, agentVersion, mode, sandbox, profile, workspace, turn } = record;
  const action = recordedAction(record);
  const changes = turn ? findTurn(storeFolder(state, workspace), turn)?.changes : undefined;
  const files = changes?.filter((change) => isAboutFile(change) && accountsFor(record, change)) ?? [];
  const untouched = changes && files.length === 0 ? "It changed no file that the turn's snapshots cover." : undefined;
  const facts = {
    "Decided by": deciderOf(record),
    Agent: [agent, agentVersion, record.unverified && "(unverified)"].filter(Boolean).join(" "),
    Mode: mode,
    Profile: gate ? `${profile}, with the policy ${gate.policy}` : profile,
    Sandbox: sandbox && (SANDBOX_WORDS[sandbox] ?? sandbox),
    Afterwards: [CALL_WORDS[callStatusOf(state, record) ?? ""], untouched].filter(Boolean).join(" "),
  };
  return {
    steps: action && gate ? stepsOf({ ...gate, action, locations, rule }) : [],
    facts: Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : [])),
    files: files.slice(0, MAX_FILES),
  };
}

function deciderOf({ reason, outcome, waitedMs, rule }: DecisionRecord): string {
  const byPerson = reason.endsWith("-by-user");
  const automatic = rule && reason.endsWith("-by-rule") ? "A rule" : "The gate";
  const who = byPerson ? "You" : outcome === "cancelled" || outcome === "unapproved" ? "No one" : automatic;
  return waitedMs === undefined ? who : `${who}, after ${duration(waitedMs)}`;
}

function accountsFor({ locations, outcome, kind, cwd }: DecisionRecord, { path, cause }: FileChange): boolean {
  if (cause === "command" && outcome === "allowed" && (kind === "execute" || kind === "other")) return true;
  return locations.some(({ realPath }) => realPath !== null && realPath !== cwd && holds(realPath, path));
}
