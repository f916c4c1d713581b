import { randomUUID } from "node:crypto";
import type { Agent } from "../agents/catalogue";
import { bound } from "../history/bound";
import { CallLog } from "../history/calls";
import { judgementOf } from "../history/judgement";
import type { DecisionRecord, Outcome } from "../history/record";
import { HistoryWriter } from "../history/store";
import type { Action } from "../policy/action";
import type { Verdict } from "../policy/decide";
import { approvals, rejection } from "../policy/options";
import type { Context } from "../policy/profile";
import type { Reason } from "../policy/reason";
import type { Rule } from "../policy/rule";
import { judgeLocations } from "../policy/steps";
import { messageOf } from "../text/words";
import type { Change } from "./change";
import type { Grant, ToolEntry } from "./entry";
import { grantFor } from "./grant";
import type { Host } from "./host";
import type { Request } from "./request";
import type { Transcript } from "./transcript";

export interface Ruling {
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

/** Puts a session's decisions on record, and how their tool calls ended. */
export class Ledger {
  private readonly history: HistoryWriter;
  private readonly calls: CallLog;
  private readonly noted = new WeakMap<ToolEntry, string>();
  /** False from a record that could not be written until one can. */
  private recording = true;

  constructor(
    readonly session: string,
    private readonly agent: Agent,
    private readonly host: Host,
    private readonly transcript: Transcript,
    private readonly aboutAgent: () => Pick<DecisionRecord, "agentVersion" | "unverified" | "mode" | "sandbox">,
  ) {
    this.history = new HistoryWriter(host.state);
    this.calls = new CallLog(host.state, session, (error) =>
      host.log.info(`A tool call's end was not recorded: ${messageOf(error)}`),
    );
  }

  /** What cannot be recorded is not approved. */
  enter(request: Origin, action: Action, ruling: Ruling, context: Context): Decision {
    let decision = this.decision(request, action, ruling, context);
    try {
      this.history.append(decision.record);
      this.recording = true;
    } catch (error) {
      const detail = `The decision could not be recorded: ${messageOf(error)}`;
      if (ruling.outcome === "allowed") {
        decision = this.decision(request, action, { outcome: "denied", reason: "gate-error", detail }, context);
      }
      if (this.recording)
        this.transcript.addNotice("error", `${detail}\nNothing is approved until ${this.host.state} can be written.`);
      this.recording = false;
    }
    this.host.onDecision?.(decision.record);
    return decision;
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

  close(): void {
    this.history.close();
    this.calls.flush();
  }

  private decision({ turn, facts }: Origin, action: Action, ruling: Ruling, context: Context): Decision {
    const { source, tool = null, kind, title, command, cwd, url, options } = action;
    const optionId = select(action, ruling);
    const { agentVersion, unverified, mode, sandbox } = this.aboutAgent();
    const record = bound({
      v: 1,
      id: randomUUID(),
      time: new Date().toISOString(),
      agent: this.agent.name,
      agentVersion,
      unverified,
      mode,
      sandbox,
      profile: context.profile.name,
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
      locations: judgeLocations(action, context),
      options,
      selectedOptionId: optionId,
      outcome: ruling.outcome,
      reason: ruling.reason,
      rule: ruling.rule ?? null,
      detail: ruling.detail,
      waitedMs: ruling.waitedMs,
      gate: ruling.verdict && judgementOf(action, context, ruling.verdict),
    });
    const grant = ruling.reason === "location-out-of-scope" ? grantFor(action, context) : undefined;
    const { outcome, reason, detail, shown } = ruling;
    return { outcome, reason, detail, shown, action, optionId, record, grant };
  }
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
