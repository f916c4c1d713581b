import type { Agent } from "../agents/catalogue";
import type { Action } from "../policy/action";
import { decide, type Verdict } from "../policy/decide";
import type { Context } from "../policy/profile";
import { messageOf } from "../text/words";
import { prepareQuestion } from "./ask";
import type { Host } from "./host";
import type { Decision, Ledger, Ruling } from "./ledger";
import type { Answer, Question } from "./question";
import { actionOf, type Request } from "./request";
import type { Transcript } from "./transcript";
import type { Turn } from "./turn";

const TURN_ENDED: Ruling = { outcome: "cancelled", reason: "turn-ended" };

/** Takes each request of a session one way: action, verdict, question if need be, record. */
export class Gate {
  private readonly waiting = new Map<Question, Request>();

  constructor(
    private readonly agent: Agent,
    public context: Context,
    private readonly host: Host,
    private readonly transcript: Transcript,
    readonly ledger: Ledger,
    private readonly onDecision: (decision: Decision, request: Request) => void,
  ) {}

  /** Whatever goes wrong on the way is a denial. The decision is on record before this resolves. */
  async judge(request: Request): Promise<Decision> {
    const { source, facts, options = [] } = request;
    let action: Action = { source, kind: facts.kind, cwd: this.agent.launch.cwd, locations: [], options };
    let ruling: Ruling;
    try {
      action = this.resolve(request);
      ruling = request.turn?.ended === false ? await this.rule(request, action, request.turn) : TURN_ENDED;
    } catch (error) {
      ruling = { outcome: "denied", reason: "gate-error", detail: messageOf(error) };
    }
    if (request.turn?.ended) ruling = { ...ruling, ...TURN_ENDED, detail: undefined };
    const decision = this.ledger.enter(request, ruling.action ?? action, ruling, this.context);
    this.onDecision(decision, request);
    return decision;
  }

  /** Puts on record what happened without passing the gate. */
  noteUnapproved(
    turn: Turn,
    action: Action,
    reason: Ruling["reason"],
    why?: Pick<Ruling, "rule" | "detail">,
  ): Decision {
    return this.ledger.enter(
      { turn },
      { ...action, options: [] },
      { outcome: "unapproved", reason, ...why },
      this.context,
    );
  }

  /** Takes a new profile. A waiting request that it answers by itself waits no longer. */
  change(context: Context): void {
    this.context = context;
    for (const [question, request] of this.waiting) {
      if (this.verdict(request, this.resolve(request)).decision !== "ask") question.close({ allow: "by-gate" });
    }
  }

  get isAsking(): boolean {
    return this.waiting.size > 0;
  }

  private resolve(request: Request): Action {
    return actionOf(request, this.agent.launch.cwd, this.context);
  }

  private verdict(request: Request, action: Action): Verdict {
    const { profile, scope } = this.context;
    return decide(action, { profile, scope, covered: request.isCovered?.(action) });
  }

  private async rule(request: Request, action: Action, turn: Turn): Promise<Ruling> {
    const verdict = this.verdict(request, action);
    if (verdict.decision === "deny") return rulingOf(verdict);
    const obstacle = await request.obstacle?.(action);
    if (obstacle) return { outcome: "denied", verdict, rule: verdict.rule, ...obstacle };
    if (verdict.decision !== "ask") return rulingOf(verdict);
    if (!this.host.person) return { outcome: "denied", reason: "no-one-to-ask", verdict, rule: verdict.rule };
    const askedAt = performance.now();
    const ruling = await this.ask(request, action, turn, verdict);
    return { verdict, rule: verdict.rule, ...ruling, waitedMs: Math.round(performance.now() - askedAt) };
  }

  private async ask(request: Request, action: Action, turn: Turn, asks: Verdict): Promise<Ruling> {
    const { agent, host, context } = this;
    const around = {
      agent,
      turn,
      context,
      verdict: asks,
      workspace: agent.launch.cwd,
      findDocument: host.findDocument,
    };
    const prepared = await prepareQuestion(request, action, around);
    const answer = await this.put(prepared.question, request, turn);
    if (!answer) return { outcome: "cancelled", reason: "withdrawn" };
    if (!answer.allow) return { outcome: "denied", reason: "rejected-by-user" };

    // While the person thought, a file, a link or the profile may have changed.
    const current = await prepared.isCurrent();
    const now = this.resolve(request);
    const verdict = this.verdict(request, now);
    if (verdict.decision === "deny") return { ...rulingOf(verdict), action: now };
    const places = ({ locations, writes }: Action): string => JSON.stringify([locations, writes]);
    if (!current || places(now) !== places(action)) return { outcome: "denied", reason: "changed-while-asking" };
    if (answer.allow === "by-gate")
      return verdict.decision === "ask" ? this.ask(request, now, turn, verdict) : rulingOf(verdict);
    return {
      outcome: "allowed",
      reason: "allowed-by-user",
      optionId: answer.optionId,
      shown: prepared.question.changes,
    };
  }

  private async put(question: Question, request: Request, turn: Turn): Promise<Answer | undefined> {
    const signals = request.withdrawn ? [turn.signal, request.withdrawn] : [turn.signal];
    if (signals.some(({ aborted }) => aborted)) return undefined;
    const close = (): void => void question.close();
    const card = request.card();
    const { id, summary, action } = question;
    try {
      for (const signal of signals) signal.addEventListener("abort", close);
      const open = {
        id,
        summary,
        options: action.options,
        approvals: question.approvals,
        offersRules: question.suggestions.length > 0,
      };
      this.waiting.set(question, request);
      this.transcript.change(card, { questions: [...card.questions, open] });
      this.host.person?.ask(question);
      return await question.closed;
    } finally {
      close();
      this.waiting.delete(question);
      for (const signal of signals) signal.removeEventListener("abort", close);
      this.transcript.change(card, { questions: card.questions.filter((open) => open.id !== id) });
    }
  }
}

function rulingOf(verdict: Exclude<Verdict, { decision: "ask" }>): Ruling {
  const { decision, reason, rule } = verdict;
  return { outcome: decision === "allow" ? "allowed" : "denied", reason, rule, verdict };
}
