import { isChange } from "../policy/action";
import { stamp } from "../workspace/text-file";
import type { ToolEntry } from "./entry";
import type { Decision } from "./ledger";
import type { Turn } from "./turn";

/** Lets an approved request cover the lent call that carries it out, so that nobody is asked twice. */
export function noteApproval(turn: Turn, decision: Decision, card: ToolEntry, agentWritesItself: boolean): void {
  const { action, shown = [], reason } = decision;
  if (action.command !== undefined) {
    turn.addApproval({ source: "terminal", target: action.command, cwd: action.cwd, card });
    return;
  }
  const changes = isChange(action.kind);
  for (const target of new Set(action.locations.flatMap(({ realPath }) => realPath ?? []))) {
    // A read needs covering only where a rule asks about it, and then only a person's answer will do.
    if (reason === "allowed-by-user" && (changes || action.kind === "read"))
      turn.addApproval({ source: "read", target });
    if (!changes) continue;
    const [change, another] = shown.filter(({ realPath }) => realPath === target);
    turn.addApproval({ source: "write", target, shown: change?.whole && !another ? change.after : undefined });
    if (agentWritesItself || !turn.known.has(target)) turn.known.set(target, { stamp: stamp(target) });
  }
}
