import type { Agent } from "../agents/catalogue";
import { type Claim, type Facts, factsOf, mergeClaim } from "../agents/claim";
import type { ToolEntry } from "./entry";
import { inlineDiffs } from "./inline-diff";
import type { LentTerminals } from "./lent-terminals";
import type { Transcript } from "./transcript";
import { isFinished, type TrackedCall, Turn } from "./turn";

/** Merges what the agent says about each tool call, and keeps the call's card up to date. */
export class ToolCalls {
  /** Calls that come outside any turn go to the last. */
  private turn = new Turn();
  private before = new Turn();

  constructor(
    private readonly agent: Agent,
    private readonly transcript: Transcript,
    private readonly terminals: LentTerminals,
  ) {}

  begin(turn: Turn): void {
    [this.before, this.turn] = [this.turn, turn];
  }

  /** Whether the call was left unfinished by the turn before this one. */
  isLeftOver(id: string): boolean {
    const tracked = this.before.calls.get(id);
    return tracked !== undefined && !isFinished(tracked.call.status) && !this.turn.calls.has(id);
  }

  /** `opens` is true for a message that can start a call. Agents reuse ids, so it does not continue a finished one. */
  track(given: Claim, opens: boolean, parent?: number): TrackedCall & { facts: Facts } {
    // Each sub-agent numbers its calls by itself.
    const claim = parent === undefined ? given : { ...given, id: `${given.id} ${parent}` };
    const owner = opens || this.turn.calls.has(claim.id) || !this.before.calls.has(claim.id) ? this.turn : this.before;
    const found = owner.calls.get(claim.id);
    const earlier = opens && isFinished(found?.call.status) ? undefined : found;
    const call = mergeClaim(earlier?.call, claim);
    const facts = this.agent.adapter?.facts?.(call) ?? factsOf(call);
    const changesDiff = facts.kind === "edit" && Boolean(claim.diffs?.length || (facts.diffs && claim.input));
    const card = this.transcript.showTool(earlier?.card, facts, call, {
      parent,
      diffs: changesDiff ? inlineDiffs(facts.diffs ?? call.diffs ?? []) : earlier?.card.diffs,
    });
    owner.calls.set(claim.id, { call, card });
    for (const id of claim.terminals ?? []) this.terminals.attach(id, card);
    if (owner.ended) this.halt(card);
    return { call, card, facts };
  }

  /** By default, the calls that came outside any turn. */
  finish(turn = this.turn): void {
    for (const { card } of turn.calls.values()) this.halt(card);
  }

  private halt(card: ToolEntry): void {
    if (card.status !== "stopped" && !isFinished(card.status)) this.transcript.change(card, { status: "stopped" });
  }
}
