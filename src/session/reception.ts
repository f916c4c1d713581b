import type { Listener } from "../acp/connection";
import type { Agent } from "../agents/catalogue";
import { noteApproval } from "./approvals";
import type { Elicitations } from "./elicitations";
import type { Enclosure } from "./enclosure";
import type { Gate } from "./gate";
import type { Host } from "./host";
import { LentFiles } from "./lent-files";
import type { LentTerminals } from "./lent-terminals";
import type { Stream } from "./stream";
import type { ToolCalls } from "./tool-calls";
import type { Transcript } from "./transcript";
import { isFinished, type Turn } from "./turn";
import type { Witness } from "./witness";

interface Parts {
  agent: Agent;
  host: Host;
  transcript: Transcript;
  gate: Gate;
  calls: ToolCalls;
  terminals: LentTerminals;
  stream: Stream;
  elicitations: Elicitations;
  witness: Witness;
  enclosure: Enclosure;
}

interface Turns {
  /** Whether the agent's session is ours, or a sub-agent's of ours. */
  owns(sessionId: string): boolean;
  running(): Turn | undefined;
  /** Whether the tool call belongs to a stopped prompt that the agent has not answered. */
  isLeftOver(toolCallId: string): boolean;
}

/** Hands each request and update of the agent to the part that deals with it, with the turn that it belongs to. */
export function reception(parts: Parts, turns: Turns): Omit<Listener, "controlsChanged" | "closed"> {
  const { agent, host, transcript, gate, calls, terminals, stream, elicitations, witness, enclosure } = parts;
  const files = new LentFiles(gate, transcript, host.findDocument, agent.adapter);
  const turnOf = ({ sessionId }: { sessionId?: string }): Turn | undefined =>
    sessionId !== undefined && turns.owns(sessionId) ? turns.running() : undefined;
  const parentOf = ({ sessionId }: { sessionId: string }): number | undefined => stream.parentOf(sessionId);
  return {
    async permission(asked, withdrawn) {
      const leftOver = turns.isLeftOver(asked.toolCall.id);
      const turn = leftOver ? undefined : turnOf(asked);
      const { call, card, facts } = calls.track(asked.toolCall, !leftOver, parentOf(asked));
      facts.cwd ??= stream.folderOf(asked.sessionId);
      const decision = await gate.judge({
        source: "permission",
        turn,
        facts,
        options: asked.options,
        diffs: facts.diffs ?? call.diffs,
        input: call.input,
        withdrawn,
        card: () => card,
      });
      if (turn && decision.outcome === "allowed")
        noteApproval(turn, decision, card, agent.adapter?.writesItself ?? false);
      transcript.showDecision(card, decision);
      return decision.optionId;
    },
    update(sessionId, update, replayed) {
      if (update.type !== "tool") return stream.apply(sessionId, update, replayed);
      const { call, card, facts } = calls.track(update.claim, update.announces, stream.parentOf(sessionId));
      if (replayed) return;
      if (update.claim.status === "completed") witness.noteCompleted(card, facts);
      if (facts.kind !== "read" && facts.kind !== "search" && isFinished(update.claim.status))
        enclosure.watch(call.output ?? "");
    },
    elicit(request, withdrawn) {
      const turn = turnOf(request);
      // One that names no session belongs to a request of ours, such as a login.
      const isOurs = host.person?.elicits && (request.sessionId === undefined || turns.owns(request.sessionId));
      return elicitations.ask(request, isOurs ? [withdrawn, ...(turn ? [turn.signal] : [])] : [AbortSignal.abort()]);
    },
    elicitationCompleted: (id) => elicitations.complete(id),
    read: (request) => files.read(turnOf(request), request, parentOf(request)),
    write: (request, withdrawn) => files.write(turnOf(request), request, withdrawn, parentOf(request)),
    createTerminal: (request, withdrawn) => terminals.create(turnOf(request), request, withdrawn, parentOf(request)),
    findTerminal: (id) => terminals.get(id),
    releaseTerminal: (id) => terminals.release(id),
  };
}
