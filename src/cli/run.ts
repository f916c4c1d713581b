import { planSession } from "../session/plan";
import { Session, type TurnEnd } from "../session/session";
import { Refusal } from "../settings/refusal";

import { SNAPSHOT_WORKER, stateFolder } from "../workspace/state";
import { EXIT } from "./exit";
import { jsonPrinter, textPrinter } from "./printer";
import { type AgentOptions, agentNameOf, logOf, onInterrupt, readSetup } from "./setup";
import { TerminalPrompt } from "./terminal-prompt";

export async function run(prompt: string, options: AgentOptions): Promise<number> {
  if (prompt.trim() === "") throw new Refusal("The prompt is empty.");
  const setup = await readSetup(options);

  const state = stateFolder();
  const plan = planSession(agentNameOf(options, setup), setup, state);
  const { profile } = plan.context;
  const hasPerson = process.stdin.isTTY && process.stderr.isTTY;
  if (profile.policy === "ask" && !hasPerson) {
    throw new Refusal(
      `The profile "${profile.name}" asks, and there is no terminal to ask on. Choose another with --profile.`,
    );
  }

  const printer = options.json ? jsonPrinter() : textPrinter(plan.agent.launch.cwd);
  const person = hasPerson ? new TerminalPrompt(printer) : undefined;

  const session: Session = new Session(plan, {
    state,
    log: logOf(options),
    findDocument: () => undefined,
    worker: SNAPSHOT_WORKER,
    person,
    onEntry: printer.entry,
    onDecision: printer.decision,
    onState: () => showProgress(session.witness.progress),
  });

  let interrupted = false;
  const interrupt = (): void => {
    if (interrupted) void session.close();
    else session.stop();
    interrupted = true;
  };
  onInterrupt(interrupt);

  const end = await session.prompt(prompt);
  person?.close();
  await session.close();
  printer.end(end);
  if (session.witness.sawUnapprovedChange) return EXIT.unsafe;
  return interrupted ? EXIT.interrupted : exitCodeOf(end);
}

function showProgress(progress: { done: number; total: number } | undefined): void {
  if (progress && process.stderr.isTTY)
    process.stderr.write(
      progress.done + 2000 > progress.total
        ? "\x1b[K"
        : `Taking a snapshot: ${progress.done} of ${progress.total} files\r`,
    );
}

function exitCodeOf(end: TurnEnd): number {
  if (end === "failed") return EXIT.failed;
  return end === "refused" ? EXIT.refused : EXIT.done;
}
