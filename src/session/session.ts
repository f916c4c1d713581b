import { Connection, type Listener, type StopReason } from "../acp/connection";
import type { PermissionRequest } from "../acp/messages";
import { admit, startMode } from "../agents/admission";
import type { Agent } from "../agents/catalogue";
import { type Context, lends, type Profile } from "../policy/profile";
import { Refusal } from "../settings/refusal";
import { messageOf } from "../text/words";
import { noteApproval } from "./approvals";
import type { SessionState } from "./entry";
import { Gate } from "./gate";
import type { Host } from "./host";
import { LentFiles } from "./lent-files";
import { LentTerminals } from "./lent-terminals";
import { contextOf, type Plan, type Setup, workspaceOf } from "./setup";
import { ToolCalls } from "./tool-calls";
import { Transcript } from "./transcript";
import { Turn } from "./turn";

/** How long an agent has to confirm Stop. */
const STOP_GRACE_MS = 3000;
const START_LIMIT_MS = 120_000;

export type TurnEnd = StopReason | "failed" | "refused";

const STOP_WORDS: Partial<Record<TurnEnd, string>> = {
  cancelled: "Stopped.",
  max_tokens: "The agent stopped at its limit of tokens.",
  max_turn_requests: "The agent stopped at its limit of requests for one turn.",
  refusal: "The agent declined to go on.",
};

/** One conversation with one agent process. Whatever goes wrong is told in the transcript. */
export class Session {
  readonly agent: Agent;
  readonly transcript: Transcript;
  private readonly gate: Gate;
  private readonly calls: ToolCalls;
  private readonly files: LentFiles;
  private readonly terminals: LentTerminals;
  private readonly connection: Connection;
  /** Resolves to how the start went wrong, if it did. */
  private readonly started: Promise<TurnEnd | undefined>;
  private phase: "starting" | "open" | "closed" = "starting";
  /** The turns that have not finished, oldest first. Only the first is ever with the agent. */
  private readonly turns = new Set<Turn>();
  private running?: Turn;
  private lastTurn: Promise<unknown> = Promise.resolve();
  /** Prompts that were stopped and that the agent has not answered. */
  private abandoned = 0;
  private lastWords?: Promise<void>;

  constructor(
    { agent, context }: Plan,
    private readonly host: Host,
  ) {
    this.agent = agent;
    this.transcript = new Transcript((entry, appended) => host.onEntry(entry, appended));
    this.gate = new Gate(agent, context, host, this.transcript);
    this.terminals = new LentTerminals(this.gate, this.transcript);
    this.calls = new ToolCalls(agent, this.transcript, this.terminals);
    this.files = new LentFiles(this.gate, this.transcript, host.findDocument, agent.adapter?.writesItself ?? false);
    this.connection = new Connection(agent, this.listener(), host.log);
    this.started = this.start();
  }

  get context(): Context {
    return this.gate.context;
  }

  get profile(): Profile {
    return this.gate.context.profile;
  }

  get state(): SessionState {
    if (this.phase === "closed") return "closed";
    if (this.turns.size === 0) return this.phase === "starting" ? "starting" : "idle";
    return [...this.turns].some((turn) => !turn.ended) ? "working" : "stopping";
  }

  /** Runs a turn, after any that came before it. */
  prompt(text: string): Promise<TurnEnd> {
    const turn = new Turn();
    this.turns.add(turn);
    this.host.onState?.();
    const ending = this.lastTurn.then(() => this.run(turn, text));
    this.lastTurn = ending;
    return ending;
  }

  /** Ends the turn here and now. What was waiting is answered `cancelled`, and nothing more is approved. */
  stop(): void {
    if (this.running?.ended === false) this.connection.cancel();
    for (const turn of this.turns) turn.end();
    void this.terminals.killAll();
    this.host.onState?.();
  }

  /** Takes changed settings. Throws a Refusal, and changes nothing, if the session could not have started with them. */
  reconfigure(setup: Setup): void {
    const context = contextOf(
      setup.profile ?? this.profile.name,
      this.agent.name,
      setup,
      workspaceOf(setup),
      this.host.state,
    );
    admit(this.agent, context.profile);
    this.gate.change(context);
    this.host.onState?.();
  }

  async close(): Promise<void> {
    this.phase = "closed";
    this.stop();
    await Promise.all([this.connection.close(), this.terminals.killAll()]);
    this.gate.close();
  }

  private async start(): Promise<TurnEnd | undefined> {
    const limit = setTimeout(() => {
      this.transcript.addNotice("error", `${this.agent.label} did not answer within two minutes of its start.`, true);
      void this.close();
    }, START_LIMIT_MS);
    try {
      const modes = await this.connection.open({
        read: lends(this.profile, "read"),
        write: lends(this.profile, "write"),
        terminal: lends(this.profile, "terminal"),
      });
      const mode = startMode(this.agent, modes.offered);
      if (mode !== undefined && mode !== modes.current) await this.enterMode(mode, modes.offered);
      if (this.phase === "starting") this.phase = "open";
      return undefined;
    } catch (error) {
      await this.fail(error);
      await this.close();
      return error instanceof Refusal ? "refused" : "failed";
    } finally {
      clearTimeout(limit);
      this.host.onState?.();
    }
  }

  private async enterMode(mode: string, offered: string[]): Promise<void> {
    const refusal = `${this.agent.label} did not take the mode "${mode}" that gatehouse.agents.${this.agent.name} calls for.`;
    if (!offered.includes(mode)) throw new Refusal(`${refusal} It offers: ${offered.join(", ") || "no modes"}.`);
    await this.connection.setMode(mode).catch((error: unknown) => {
      throw new Refusal(`${refusal} ${messageOf(error)}`);
    });
  }

  private async run(turn: Turn, text: string): Promise<TurnEnd> {
    this.transcript.addText("user", text);
    let end: TurnEnd;
    try {
      end = (await this.ready(turn)) ?? (await this.send(turn, text));
    } catch (error) {
      await this.fail(error);
      end = turn.ended && !this.lastWords ? "cancelled" : "failed";
    }
    turn.end();
    this.running = undefined;
    this.calls.finish(turn);
    this.turns.delete(turn);
    const words = STOP_WORDS[end];
    if (words) this.transcript.addNotice("info", words);
    this.host.onState?.();
    return end;
  }

  /** Resolves to how the turn ends, if it cannot be sent. */
  private async ready(turn: Turn): Promise<TurnEnd | undefined> {
    const failure = await Promise.race([this.started, afterEnd(turn, 0)]);
    if (this.phase === "closed") return (await this.started) ?? (this.lastWords ? "failed" : "cancelled");
    return turn.ended ? "cancelled" : failure;
  }

  private async send(turn: Turn, text: string): Promise<TurnEnd> {
    this.running = turn;
    this.calls.begin(turn);
    const reply = this.connection.prompt(text);
    const end = await Promise.race([reply, afterEnd(turn, STOP_GRACE_MS)]);
    if (end !== undefined) return turn.ended ? "cancelled" : end;
    this.abandoned++;
    void Promise.allSettled([reply]).then(() => this.abandoned--);
    const warning = `${this.agent.label} did not answer Stop. Nothing more is approved for that turn, but it may still be running.`;
    this.transcript.addNotice("warning", warning, true);
    return "cancelled";
  }

  /** The death of the process is told once, by the listener, and a close that we chose not at all. */
  private async fail(error: unknown): Promise<void> {
    if (this.phase !== "closed") this.transcript.addNotice("error", messageOf(error), this.phase === "starting");
    await this.lastWords;
  }

  private listener(): Listener {
    const turnOf = (sessionId: string): Turn | undefined =>
      sessionId === this.connection.sessionId ? this.running : undefined;
    return {
      update: (sessionId, update) => {
        if (sessionId !== this.connection.sessionId) return;
        if (update.type === "tool") this.calls.track(update.claim, update.announces);
        else this.transcript.addText(update.type, update.text);
      },
      permission: (request, withdrawn) => this.permission(turnOf(request.sessionId), request, withdrawn),
      read: (request) => this.files.read(turnOf(request.sessionId), request),
      write: (request, withdrawn) => this.files.write(turnOf(request.sessionId), request, withdrawn),
      createTerminal: (request, withdrawn) => this.terminals.create(turnOf(request.sessionId), request, withdrawn),
      findTerminal: (id) => this.terminals.get(id),
      releaseTerminal: (id) => this.terminals.release(id),
      closed: (lastWords) => {
        if (this.phase === "closed") return;
        this.phase = "closed";
        this.stop();
        this.lastWords = lastWords.then(async (text) => {
          this.transcript.addNotice("error", text, true);
          await this.close();
        });
      },
    };
  }

  private async permission(
    running: Turn | undefined,
    asked: PermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<string | null> {
    const leftOver = this.abandoned > 0 && this.calls.isLeftOver(asked.toolCall.id);
    const turn = leftOver ? undefined : running;
    const { call, card, facts } = this.calls.track(asked.toolCall, !leftOver);
    const decision = await this.gate.judge({
      source: "permission",
      turn,
      facts,
      options: asked.options,
      diffs: call.diffs,
      input: call.input,
      withdrawn,
      card: () => card,
    });
    if (turn && decision.outcome === "allowed")
      noteApproval(turn, decision, card, this.agent.adapter?.writesItself ?? false);
    this.transcript.showDecision(card, decision);
    return decision.optionId;
  }
}

/** Resolves a while after the turn has ended, without keeping the process alive for it. */
function afterEnd(turn: Turn, delay: number): Promise<undefined> {
  return new Promise((resolve) => {
    const wait = (): void => void setTimeout(() => resolve(undefined), delay).unref();
    if (turn.ended) wait();
    else turn.signal.addEventListener("abort", wait);
  });
}
