import type { Facts } from "../agents/claim";
import { explain } from "../policy/reason";
import type { ToolEntry } from "./entry";
import type { Decision } from "./ledger";
import type { Transcript } from "./transcript";

/** A lent call has no tool call of its own. It gets a card only when there is something to show. */
export class LentCard {
  private card?: ToolEntry;

  constructor(
    private readonly transcript: Transcript,
    private readonly facts: Facts,
    private readonly parent: number | undefined,
  ) {}

  show(): ToolEntry {
    this.card ??= this.transcript.showTool(undefined, this.facts, {}, { parent: this.parent });
    return this.card;
  }

  decided(decision: Decision, { routine }: { routine: boolean }): void {
    if (routine && !this.card) return;
    this.transcript.showDecision(this.show(), decision);
    this.setStatus(decision.outcome === "allowed" ? "completed" : "failed");
  }

  setStatus(status: ToolEntry["status"]): void {
    if (this.card) this.transcript.change(this.card, { status });
  }
}

/** What the agent, and so its model, is told of a refusal. */
export function refusalOf({ reason, detail, record }: Decision): Error {
  const outside = record.locations.find(({ inScope }) => !inScope);
  const where = outside?.realPath ? ` The path leads to ${outside.realPath}.` : "";
  if (reason === "rejected-by-user") return new Error("The user rejected this.");
  const again = reason === "changed-while-asking" ? " Read the file again, then repeat your change." : "";
  return new Error(
    `Refused by Gatehouse (${reason}). ${detail ?? explain(reason)}${record.rule?.why ? ` Why: ${record.rule.why}` : ""}${where}${again}`,
  );
}
