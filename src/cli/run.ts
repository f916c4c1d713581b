import { Session, type TurnEnd } from "../session/session";
import { planSession } from "../session/setup";
import { Refusal } from "../settings/refusal";
import { inert } from "../text/visible";
import { stateFolder } from "../workspace/state";
import { EXIT } from "./exit";
import { jsonPrinter, textPrinter } from "./printer";
import { readSetup, type SetupOptions } from "./setup";
import { TerminalPrompt } from "./terminal-prompt";

export interface RunOptions extends SetupOptions {
  agent?: string;
  json?: boolean;
  verbose?: boolean;
}

export async function run(prompt: string, options: RunOptions): Promise<number> {
  if (prompt.trim() === "") throw new Refusal("The prompt is empty.");
  const setup = readSetup(options);
  const agentName = options.agent ?? setup.settings.defaultAgent;
  if (!agentName) throw new Refusal("Name an agent with --agent. To see the gate at work, try --agent demo.");
  const state = stateFolder();
  const plan = planSession(agentName, setup, state);
  const { profile } = plan.context;
  const hasPerson = process.stdin.isTTY && process.stderr.isTTY;
  if (profile.policy === "ask" && !hasPerson) {
    throw new Refusal(
      `The profile "${profile.name}" asks, and there is no terminal to ask on. Choose another with --profile.`,
    );
  }

  const printer = options.json ? jsonPrinter() : textPrinter();
  const person = hasPerson ? new TerminalPrompt(printer) : undefined;
  const log = (line: string): void => void process.stderr.write(`${inert(line)}\n`);
  const session = new Session(plan, {
    state,
    log: options.verbose ? { info: log, trace: (line) => log(line()) } : { info() {}, trace() {} },
    findDocument: () => undefined,
    ask: person && ((question) => person.ask(question)),
    onEntry: printer.entry,
    onDecision: printer.decision,
  });

  let interrupted = false;
  const interrupt = (): void => {
    if (interrupted) void session.close();
    else session.stop();
    interrupted = true;
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, interrupt);
  process.stdout.on("error", interrupt);

  const end = await session.prompt(prompt);
  person?.close();
  await session.close();
  printer.end(end);
  return interrupted ? EXIT.interrupted : exitCodeOf(end);
}

function exitCodeOf(end: TurnEnd): number {
  if (end === "failed") return EXIT.failed;
  return end === "refused" ? EXIT.refused : EXIT.done;
}
