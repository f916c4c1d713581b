import { randomUUID } from "node:crypto";

import type { TerminalRequest } from "../acp/messages";
import type { Facts } from "../agents/claim";
import type { Action } from "../policy/action";
import { joinWords } from "../policy/shell/quote";
import { lineShell, Terminal } from "../workspace/terminal";
import type { Enclosure } from "./enclosure";
import type { ToolEntry } from "./entry";
import type { Gate } from "./gate";
import { LentCard, refusalOf } from "./lent-call";
import type { Obstacle } from "./request";
import { MAX_OUTPUT, type Transcript } from "./transcript";
import type { Approval, Turn } from "./turn";

const REDRAW_MS = 50;

interface Lent {
  terminal: Terminal;
  /** Where its output shows. */
  card: ToolEntry;
  redraw?: NodeJS.Timeout;
}

/** The commands that an agent runs through us. Each passes the gate. */
export class LentTerminals {
  private readonly lent = new Map<string, Lent>();

  constructor(
    private readonly gate: Gate,
    private readonly transcript: Transcript,
    private readonly enclosure: Enclosure,
    private readonly harmlessVariables: string[] = [],
  ) {}

  async create(
    turn: Turn | undefined,
    request: TerminalRequest,
    withdrawn: AbortSignal,
    parent?: number,
  ): Promise<string> {
    const { command, cwd } = request;
    const args = request.args ?? [];
    const env = Object.fromEntries((request.env ?? []).map(({ name, value }) => [name, value]));
    const { shell, foreign } = args.length > 0 ? { shell: false, foreign: false } : lineShell();
    const facts: Facts = {
      tool: "terminal/create",
      kind: "execute",
      command: shell ? command : joinWords([command, ...args]),
      foreignShell: foreign,
      env: Object.fromEntries(Object.entries(env).filter(([name]) => !this.harmlessVariables.includes(name))),
      cwd: cwd ?? undefined,
      paths: [],
    };
    const card = new LentCard(this.transcript, { ...facts, title: "Run a command" }, parent);
    let approval: Approval | undefined;
    const decision = await this.gate.judge({
      source: "terminal",
      turn,
      facts,
      withdrawn,
      card: () => card.show(),
      isCovered: (action) => (approval ??= turn?.takeApproval((given) => carriesOut(action, given))) !== undefined,
      obstacle: async () => this.obstacle(),
    });
    card.decided(decision, { routine: decision.reason === "covered-by-approval" });
    if (decision.outcome !== "allowed") throw refusalOf(decision);
    // Others may have started while this one was being judged.
    const late = this.obstacle();
    if (late) {
      card.setStatus("failed");
      throw new Error(late.detail);
    }

    const { outputBytes, timeoutMs } = this.gate.context.profile.terminal;
    const limits = { outputBytes: Math.min(outputBytes, request.outputByteLimit ?? Infinity), timeoutMs };
    const launch = {
      command,
      args,
      shell,
      cwd: decision.action.cwd,
      env: { ...process.env, PWD: decision.action.cwd, ...env },
    };
    const terminal = new Terminal(this.enclosure.wrap(launch), limits, () => {
      lent.redraw ??= setTimeout(() => this.draw(lent), REDRAW_MS);
    });
    const lent: Lent = { terminal, card: approval?.card ?? card.show() };
    const id = randomUUID();
    this.lent.set(id, lent);
    card.setStatus("in_progress");
    void terminal.exited.then(({ exitCode }) => {
      this.draw(lent);
      this.enclosure.watch(terminal.output(MAX_OUTPUT).output, launch.cwd);
      card.setStatus(exitCode === 0 ? "completed" : "failed");
    });
    return id;
  }

  get(id: string): Terminal | undefined {
    return this.lent.get(id)?.terminal;
  }

  /** Moves a terminal's output to the card of the tool call that names it. */
  attach(id: string, card: ToolEntry): void {
    const lent = this.lent.get(id);
    if (!lent || lent.card === card) return;
    this.transcript.change(lent.card, { terminal: undefined });
    lent.card = card;
    this.draw(lent);
  }

  async release(id: string): Promise<void> {
    const terminal = this.get(id);
    await terminal?.kill();
    this.lent.delete(id);
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.lent.values()].map(({ terminal }) => terminal.kill()));
  }

  private obstacle(): Obstacle | undefined {
    const { maxConcurrent } = this.gate.context.profile.terminal;
    const running = [...this.lent.values()].filter(({ terminal }) => !terminal.status).length;
    if (running < maxConcurrent) return undefined;
    return { reason: "too-many-commands", detail: `The limit is ${maxConcurrent} at once. Wait for one to end.` };
  }

  private draw(lent: Lent): void {
    clearTimeout(lent.redraw);
    lent.redraw = undefined;
    const { output, truncated } = lent.terminal.output(MAX_OUTPUT);
    const text = `${truncated ? "[cut: only the end is shown]\n" : ""}${output}`;
    this.transcript.change(lent.card, { terminal: { text, exit: lent.terminal.status } });
  }
}

/** The approved line itself, or that line handed to a shell, in the same folder and with nothing added. */
function carriesOut({ command, cwd, assigns, line }: Action, approval: Approval): boolean {
  if (approval.source !== "terminal" || approval.cwd !== cwd || assigns) return false;
  const [shell, flag, text, more] =
    line?.commands.length === 1 && line.redirects.length === 0 ? (line.commands[0]?.words ?? []) : [];
  const wraps = /^(\/(usr\/)?bin\/)?(ba|z)?sh$/.test(shell ?? "") && /^-l?c$/.test(flag ?? "") && more === undefined;
  return command === approval.target || (wraps && text === approval.target);
}
