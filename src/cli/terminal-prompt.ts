import { createInterface } from "node:readline";
import spawn from "cross-spawn";
import type { Login, Person } from "../session/host";
import type { Question } from "../session/question";
import { briefText, fullText } from "../session/request-text";
import { visible } from "../text/visible";
import type { Launch } from "../workspace/process-tree";
import type { Printer } from "./printer";

/** Puts questions to the person at the terminal, one at a time. */
export class TerminalPrompt implements Person {
  // Always reading, so that a line typed before a question appears is dropped and cannot answer it.
  private readonly lines = createInterface({ input: process.stdin, terminal: false });
  private queue: Promise<void> = Promise.resolve();
  private shown?: Question;
  private ended = false;

  constructor(private readonly printer: Printer) {
    this.lines.on("line", (line) => this.shown && this.answer(this.shown, line.trim().toLowerCase()));
    this.lines.on("close", () => {
      this.ended = true;
      this.shown?.reject();
    });
  }

  ask(question: Question): void {
    this.queue = this.queue.then(() => this.show(question));
  }

  async chooseLogin(agent: string, logins: Login[]): Promise<Login | undefined> {
    const choices = logins.map(({ name }, index) => `  [${index + 1}] ${visible(name)}\n`);
    process.stderr.write(`${agent} needs a login.\n${choices.join("")}Choose one, or press Enter to give up: `);
    const line = await new Promise((resolve) =>
      this.ended ? resolve("") : this.lines.once("line", resolve).once("close", resolve),
    );
    return logins[Number(line) - 1];
  }

  /** Blocks, so that nothing here reads what is typed for the program. Its output goes to stderr, clear of `--json`. */
  async runInTerminal(_: string, { command, args, cwd, env }: Launch): Promise<boolean> {
    return spawn.sync(command, args, { cwd, env, stdio: [0, 2, 2] }).status === 0;
  }

  close(): void {
    this.lines.close();
  }

  private async show(question: Question): Promise<void> {
    if (this.ended) question.reject();
    if (!question.open) return;
    const release = this.printer.hold();
    this.shown = question;
    offer(question, `\n${visible(question.summary.headline)}\n${briefText(question.summary)}\n`);
    await question.closed;
    this.shown = undefined;
    process.stderr.write("\n");
    release();
  }

  private answer(question: Question, line: string): void {
    const numbered = question.approvals.length > 1 && /^\d+$/.test(line) && question.approvals[Number(line) - 1];
    if (numbered) question.allow(numbered.optionId);
    else if (/^y(es)?$/.test(line) && question.approvals.length <= 1) question.allow();
    else if (/^no?$/.test(line)) question.reject();
    else offer(question, line === "r" ? `${fullText(question)}\n` : "");
  }
}

function offer({ approvals }: Question, text: string): void {
  const allow =
    approvals.length > 1 ? approvals.map(({ name }, at) => `[${at + 1}] ${visible(name)}`) : ["[y] allow once"];
  process.stderr.write(`${text}${[...allow, "[n] reject", "[r] review"].join("  ")}: `);
}
