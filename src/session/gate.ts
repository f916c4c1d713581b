import { randomUUID } from "node:crypto";
import type { Agent } from "../agents/catalogue";
import { bound } from "../history/bound";
import { CallLog } from "../history/calls";
import { judgementOf } from "../history/judgement";
import type { DecisionRecord, Outcome } from "../history/record";
import { HistoryWriter } from "../history/store";
import type { Action } from "../policy/action";
import { decide, type Verdict } from "../policy/decide";
import { approvals, rejection } from "../policy/options";
import type { Context } from "../policy/profile";
import type { Reason } from "../policy/reason";
import type { Rule } from "../policy/rule";
import { judgeLocations } from "../policy/steps";
import { messageOf } from "../text/words";
import { prepareQuestion } from "./ask";
import type { Change } from "./change";
import type { Grant, ToolEntry } from "./entry";
import { grantFor } from "./grant";
import type { Host } from "./host";
import type { Answer, Question } from "./question";
import { actionOf, type Request } from "./request";
import type { Transcript } from "./transcript";
import type { Turn } from "./turn";

interface Ruling {
  outcome: Outcome;
  reason: Reason;
  detail?: string;
  rule?: Rule;
  /** The gate's own, on which the person or an obstacle may have had the last word. */
  verdict?: Verdict;
  waitedMs?: number;
  /** The option that the person chose. */
  optionId?: string | null;
  /** The changes that the person was shown. */
  shown?: readonly Change[];
  /** The action as it was judged last, where that was after the person's answer. */
  action?: Action;
}

export interface Decision extends Pick<Ruling, "outcome" | "reason" | "detail" | "shown"> {
  action: Action;
  /** The option to answer with, or null for `cancelled`. */
  optionId: string | null;
  record: DecisionRecord;
  grant?: Grant;
}

type Origin = Pick<Request, "turn"> & Partial<Pick<Request, "facts">>;

interface Hooks {
  /** What the records say of the agent. */
  aboutAgent(): Pick<DecisionRecord, "agentVersion" | "unverified" | "mode" | "sandbox">;
  onDecision(decision: Decision, request: Request): void;
}

const TURN_ENDED: Ruling = { outcome: "cancelled", reason: "turn-ended" };

/** Takes each request of a session one way: action, verdict, question if need be, record. */
export class Gate {
  private readonly history: HistoryWriter;
  private readonly calls: CallLog;
  /** False from a record that could not be written until one can. */
  private recording = true;
  private readonly noted = new WeakMap<ToolEntry, string>();
  private readonly waiting = new Map<Question, Request>();

  constructor(
    private readonly agent: Agent,
    public context: Context,
    private readonly host: Host,
    private readonly transcript: Transcript,
    private readonly hooks: Hooks,
    readonly session: string,
  ) {
    this.history = new HistoryWriter(host.state);
    this.calls = new CallLog(host.state, session, (error) =>
      host.log.info(`A tool call's end was not recorded: ${messageOf(error)}`),
    );
  }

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
    const decision = this.conclude(request, ruling.action ?? action, ruling);
    this.hooks.onDecision(decision, request);
    return decision;
  }

  /** Puts on record what happened without passing the gate. */
  noteUnapproved(turn: Turn, action: Action, reason: Reason, why?: Pick<Ruling, "rule" | "detail">): Decision {
    return this.conclude({ turn }, { ...action, options: [] }, { outcome: "unapproved", reason, ...why });
  }

  /** Keeps how a call that passed the gate has ended. */
  noteCard(card: ToolEntry): void {
    const { status, decisions } = card;
    if (status === "pending" || status === "in_progress" || decisions.length === 0) return;
    const state = `${status} ${decisions.length}`;
    if (this.noted.get(card) === state) return;
    this.noted.set(card, state);
    for (const { id } of decisions) this.calls.note(id, status);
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

  close(): void {
    this.history.close();
    this.calls.flush();
  }

  private resolve(request: Request): Action {
    return actionOf(request, this.agent.launch.cwd, this.context);
  }

  private verdict(request: Request, action: Action): Verdict {
    return decide(action, { ...this.context, covered: request.isCovered?.(action) });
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

  private conclude(request: Origin, action: Action, ruling: Ruling): Decision {
    let decision = this.decision(request, action, ruling);
    try {
      this.history.append(decision.record);
      this.recording = true;
    } catch (error) {
      const detail = `The decision could not be recorded: ${messageOf(error)}`;
      if (ruling.outcome === "allowed") {
        decision = this.decision(request, action, { outcome: "denied", reason: "gate-error", detail });
      }
      if (this.recording)
        this.transcript.addNotice("error", `${detail}\nNothing is approved until ${this.host.state} can be written.`);
      this.recording = false;
    }
    this.host.onDecision?.(decision.record);
    return decision;
  }

  private decision({ turn, facts }: Origin, action: Action, ruling: Ruling): Decision {
    const { source, tool = null, kind, title, command, cwd, url, options } = action;
    const optionId = select(action, ruling);
    const { agentVersion, unverified, mode, sandbox } = this.hooks.aboutAgent();
    const record = bound({
      v: 1,
      id: randomUUID(),
      time: new Date().toISOString(),
      agent: this.agent.name,
      agentVersion,
      unverified,
      mode,
      sandbox,
      profile: this.context.profile.name,
      workspace: this.agent.launch.cwd,
      session: this.session,
      turn: turn?.id ?? null,
      source: ruling.outcome === "unapproved" ? "disk" : source,
      tool,
      kind,
      title,
      command,
      cwd,
      url,
      env: action.assigns ? Object.keys(facts?.env ?? {}) : undefined,
      locations: judgeLocations(action, this.context),
      options,
      selectedOptionId: optionId,
      outcome: ruling.outcome,
      reason: ruling.reason,
      rule: ruling.rule ?? null,
      detail: ruling.detail,
      waitedMs: ruling.waitedMs,
      gate: ruling.verdict && judgementOf(action, this.context, ruling.verdict),
    });
    const grant = ruling.reason === "location-out-of-scope" ? grantFor(action, this.context) : undefined;
    const { outcome, reason, detail, shown } = ruling;
    return { outcome, reason, detail, shown, action, optionId, record, grant };
  }
}

function rulingOf(verdict: Exclude<Verdict, { decision: "ask" }>): Ruling {
  const { decision, reason, rule } = verdict;
  return { outcome: decision === "allow" ? "allowed" : "denied", reason, rule, verdict };
}

function select({ options }: Action, { outcome, optionId }: Ruling): string | null {
  switch (outcome) {
    case "allowed":
      return optionId ?? approvals(options)[0]?.optionId ?? null;
    case "denied":
      return rejection(options)?.optionId ?? null;
    case "cancelled":
    case "unapproved":
      return null;
  }
}
