import { randomUUID } from "node:crypto";
import { type Listener, type StopReason } from "../acp/connection";
import type { Agent } from "../agents/catalogue";
import { pruneHistory } from "../history/retention";
import { type Context, isRestrictive, type Profile } from "../policy/profile";
import { Refusal } from "../settings/refusal";
import { messageOf } from "../text/words";
import { Elicitations } from "./elicitations";
import { Enclosure } from "./enclosure";
import type { Entry, Prompt, SessionState } from "./entry";
import { Gate } from "./gate";
import type { Host } from "./host";
import { Keeper } from "./keeper";
import { Ledger } from "./ledger";
import { LentTerminals } from "./lent-terminals";
import { Link } from "./link";
import { announceAgent, offersFor, STOP_WORDS } from "./notices";
import { forAgent, type Plan } from "./plan";
import { reception } from "./reception";
import { contextOf, type Setup, workspaceOf } from "./setup";
import { Stream } from "./stream";
import { ToolCalls } from "./tool-calls";
import { Transcript } from "./transcript";
import { Turn } from "./turn";
import { Witness } from "./witness";

/** How long an agent has to confirm Stop. */
const STOP_GRACE_MS = 3000;

/** Far more than a model writes in a turn. An agent that sends more is ended, before it fills the memory. */
const MAX_TURN_WEIGHT = 32_000_000;

export type TurnEnd = StopReason | "failed" | "refused";

/** One conversation with one agent process. Whatever goes wrong is told in the transcript. */
export class Session {
  readonly agent: Agent;
  readonly transcript: Transcript;
  private readonly gate: Gate;
  private readonly calls: ToolCalls;
  private readonly terminals: LentTerminals;
  readonly link: Link;
  readonly stream: Stream;
  readonly elicitations: Elicitations;
  readonly witness: Witness;
  readonly enclosure: Enclosure;
  /** Resolves to how the start went wrong, if it did. */
  readonly started: Promise<TurnEnd | undefined>;
  private phase: "starting" | "open" | "closed" = "starting";
  /** The turns that have not finished, oldest first. Only the first is ever with the agent. */
  private readonly turns = new Set<Turn>();
  private running?: Turn;
  private lastTurn: Promise<unknown> = Promise.resolve();
  /** Prompts that were stopped and that the agent has not answered. */
  private abandoned = 0;
  private readonly replays: boolean;
  private weightBeforeTurn = 0;
  private lastWords?: Promise<void>;
  private readonly keeper: Keeper;

  constructor(
    plan: Plan,
    private readonly host: Host,
    past: { id: string; entries: Entry[] } = { id: randomUUID(), entries: [] },
  ) {
    const { agent, context } = plan;
    this.agent = agent;
    this.replays = plan.resume?.replay ?? false;
    this.transcript = new Transcript((entry, appended) => this.onEntry(entry, appended), past.entries);
    this.stream = new Stream(this.transcript, () => host.onState?.());
    this.elicitations = new Elicitations(agent.label, this.transcript, () => host.onState?.());
    const ledger = new Ledger(past.id, agent, host, this.transcript, () => ({
      agentVersion: this.version ?? undefined,
      unverified: this.link.standing === "unverified" || undefined,
      mode: this.link.connection.controls.mode,
      sandbox: this.enclosure.view.state,
    }));
    this.gate = new Gate(agent, context, host, this.transcript, ledger, (decision, request) =>
      this.witness.noteDecision(decision, request),
    );
    this.witness = new Witness(this.gate, this.transcript, host);
    this.enclosure = new Enclosure(agent, context, this.transcript);
    this.terminals = new LentTerminals(this.gate, this.transcript, this.enclosure, agent.adapter?.harmlessVariables);
    this.calls = new ToolCalls(agent, this.transcript, this.terminals);
    this.link = new Link(plan, host, this.listener(), () => this.profile, this.enclosure);

    this.keeper = new Keeper(this.link, this.transcript, {
      agent: agent.label,
      mustAsk: () => this.phase === "open" && isRestrictive(this.profile),
      stop: () => this.stop(),
      end: () => this.shutDown(),
    });
    this.started = this.start(plan);
  }

  get context(): Context {
    return this.gate.context;
  }

  get profile(): Profile {
    return this.gate.context.profile;
  }

  get version(): string | null {
    return this.link.hello?.version ?? null;
  }

  /** Whether the person's answer is awaited. */
  get waiting(): boolean {
    return this.gate.isAsking || this.elicitations.waiting > 0;
  }

  get state(): SessionState {
    if (this.phase === "closed") return "closed";
    if (this.turns.size === 0) return this.phase === "starting" ? "starting" : "idle";
    return [...this.turns].some((turn) => !turn.ended) ? "working" : "stopping";
  }

  /** Runs a turn, after any that came before it. */
  prompt(given: string | Prompt): Promise<TurnEnd> {
    const prompt = typeof given === "string" ? { text: given, attachments: [] } : given;
    const turn = new Turn();
    this.turns.add(turn);
    this.host.onState?.();
    const ending = this.lastTurn.then(() => this.run(turn, prompt));
    this.lastTurn = ending;
    return ending;
  }

  /** Ends the turn here and now. What was waiting is answered `cancelled`, and nothing more is approved. */
  stop(): void {
    if (this.running?.ended === false) this.link.cancel();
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
    this.link.admit(context.profile);
    const wasStale = this.enclosure.isStale;
    const own = forAgent(context, this.agent);
    this.enclosure.change(own);
    this.gate.change(own);
    if (this.enclosure.isStale && !wasStale && !this.link.canRelaunch) {
      const text = `The sandbox is still as it was, because ${this.agent.label} cannot resume a session. A new session is needed to change it.`;
      this.transcript.addNotice("warning", text, ["restart"]);
    }
    this.keeper.check();
    this.host.onState?.();
  }

  /** The sessions that the agent itself keeps, if it lists them. */
  async listOwn(): Promise<{ sessionId: string; title?: string | null; updatedAt?: string | null }[] | undefined> {
    await this.started;
    return this.link.connection.listSessions();
  }

  /** Takes in a new probe. The session ends if that saw a bypass. */
  async reviewStanding(): Promise<void> {
    try {
      this.link.judgeStanding();
    } catch (error) {
      await this.fail(error);
      await this.shutDown();
    }
    this.host.onState?.();
  }

  /** Ends the agent, and waits for what its last turn changed. */
  async close(): Promise<void> {
    await this.shutDown();
    // A prompt that still waits for the first snapshot has changed nothing.
    if (this.witness.progress && !this.running) await this.witness.close();
    await this.lastTurn;
    await this.witness.close();
    this.gate.ledger.close();
  }

  private async shutDown(): Promise<void> {
    this.phase = "closed";
    this.stop();
    await Promise.all([this.link.close(), this.terminals.killAll()]);
    await this.enclosure.close();
  }

  private async start(plan: Plan): Promise<TurnEnd | undefined> {
    try {
      // The host has its session only when the constructor has returned.
      queueMicrotask(() => this.witness.start(plan.undo));
      pruneHistory(this.host.state, plan.retention).catch((error: unknown) =>
        this.host.log.info(`The history was not pruned: ${messageOf(error)}`),
      );
      await this.link.open();
      this.calls.finish();
      if (this.phase === "starting") this.phase = "open";
      this.enclosure.announce();
      announceAgent(this.agent, this.link, this.profile, this.transcript);
      return undefined;
    } catch (error) {
      await this.fail(error);
      await this.shutDown();
      return error instanceof Refusal && !this.lastWords ? "refused" : "failed";
    } finally {
      this.host.onState?.();
    }
  }

  private async run(turn: Turn, prompt: Prompt): Promise<TurnEnd> {
    // History that the agent replays comes before the new prompt.
    if (this.replays) await this.started;
    this.weightBeforeTurn = this.transcript.weight;
    this.transcript.add({ type: "user", ...prompt });
    let end: TurnEnd;
    try {
      end = (await this.ready(turn)) ?? (await this.send(turn, prompt));
    } catch (error) {
      await this.fail(error);
      end = turn.ended && !this.lastWords ? "cancelled" : "failed";
    }
    turn.end();
    this.calls.finish(turn);
    await this.witness.end();
    this.running = undefined;
    this.enclosure.checkUnguarded();
    this.turns.delete(turn);
    const words = Object.hasOwn(STOP_WORDS, end) && STOP_WORDS[end];
    if (words) this.transcript.addNotice("info", words);
    this.host.onState?.();
    return end;
  }

  /** Resolves to how the turn ends, if it cannot be sent. */
  private async ready(turn: Turn): Promise<TurnEnd | undefined> {
    const failure = await Promise.race([
      this.started.then(async (end) => (await this.keeper.correction) ?? end),
      turn.afterEnd(0),
    ]);
    if (this.phase === "closed") return (await this.started) ?? (this.lastWords ? "failed" : "cancelled");
    if (!turn.ended && this.enclosure.isStale && this.link.canRelaunch) await this.relaunch();
    return turn.ended ? "cancelled" : failure;
  }

  private async relaunch(): Promise<void> {
    this.phase = "starting";
    try {
      await this.link.relaunch();
    } catch (error) {
      await this.fail(error);
      await this.shutDown();
      throw error;
    }
    if (this.phase === "starting") this.phase = "open";
    this.transcript.addNotice("info", `${this.agent.label} was restarted in the sandbox of the changed profile.`);
    this.enclosure.announce();
    this.host.onState?.();
  }

  private async send(turn: Turn, prompt: Prompt): Promise<TurnEnd> {
    const note = await Promise.race([this.witness.begin(turn), turn.afterEnd(0)]);
    if (turn.ended) return this.lastWords ? "failed" : "cancelled";
    this.running = turn;
    this.calls.begin(turn);
    this.stream.beginTurn();
    const reply = this.link.prompt(prompt, note);
    this.host.onState?.();
    const end = await Promise.race([reply, turn.afterEnd(STOP_GRACE_MS)]);
    if (end !== undefined) return turn.ended ? "cancelled" : end;
    this.abandoned++;
    void Promise.allSettled([reply]).then(() => this.abandoned--);
    const warning = `${this.agent.label} did not answer Stop. Nothing more is approved for that turn, but it may still be running.`;
    this.transcript.addNotice("warning", warning, ["restart", "showLog"]);
    return "cancelled";
  }

  /** The death of the process is told once, by the listener, and a close that we chose not at all. */
  private async fail(error: unknown): Promise<void> {
    if (this.phase !== "closed")
      this.transcript.addNotice("error", messageOf(error), offersFor(error, this.phase === "starting"));
    await this.lastWords;
  }

  private listener(): Listener {
    const { agent, host, transcript, gate, calls, terminals, stream, elicitations, witness, enclosure } = this;
    return {
      ...reception(
        { agent, host, transcript, gate, calls, terminals, stream, elicitations, witness, enclosure },
        {
          owns: (sessionId) => this.link.connection.owns(sessionId),
          running: () => this.running,
          isLeftOver: (id) => this.abandoned > 0 && calls.isLeftOver(id),
        },
      ),
      controlsChanged: () => {
        this.keeper.check();
        this.host.onState?.();
      },
      closed: (lastWords) => this.die(lastWords),
    };
  }

  private onEntry(entry: Entry, appended?: string): void {
    if (entry.type === "tool") {
      this.witness.noteCard(entry);
      this.gate.ledger.noteCard(entry);
    }
    this.host.onEntry(entry, appended);
    if (this.transcript.weight - this.weightBeforeTurn <= MAX_TURN_WEIGHT) return;
    this.die(
      Promise.resolve(
        `${this.agent.label} was ended, because it sent over ${MAX_TURN_WEIGHT / 1e6} million characters in one turn.`,
      ),
    );
  }

  private die(lastWords: Promise<string>): void {
    if (this.phase === "closed") return;
    this.phase = "closed";
    this.stop();
    this.lastWords = lastWords.then(async (text) => {
      const isMissing = !this.link.hello && this.agent.adapter?.package;
      this.transcript.addNotice("error", text, [...(isMissing ? (["install"] as const) : []), "restart", "showLog"]);
      await this.shutDown();
    });
  }
}
