import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "../agents/catalogue";
import { cut } from "../text/words";
import { endTree, type Launch, startTree } from "../workspace/process-tree";
import type { Log } from "./log";

const STDERR_TAIL = 2000;
const MAX_LOGGED = 8000;
const EXIT_WAIT_MS = 500;

/** The agent's operating-system process, and what can be said about how it ended. */
export class AgentProcess {
  readonly child: ChildProcessWithoutNullStreams;
  private readonly exit: Promise<string>;
  private stderr = "";
  private ending?: Promise<void>;

  constructor(
    private readonly agent: Agent,
    launch: Launch,
    log: Log,
  ) {
    log.info(`Starting ${agent.launch.command} in ${agent.launch.cwd}`);
    this.child = startTree(launch);
    // A write to a dead process fails. The exit reports the cause.
    this.child.stdin.on("error", () => undefined);
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL);
      log.info(`stderr: ${cut(text.trimEnd(), MAX_LOGGED)}`);
    });
    this.exit = new Promise((resolve) => {
      this.child.on("error", (error) => resolve(this.startFailure(error)));
      this.child.on("close", (code, signal) =>
        resolve(
          /^(bwrap|sandbox-exec): execvp.*No such file/.test(this.stderr)
            ? this.startFailure({ code: "ENOENT", message: "" })
            : `${agent.label} ${signal ? `was ended by ${signal}` : `exited with code ${code}`}.${this.hint(code)}`,
        ),
      );
    });
    // What it left running would hold the pipes open.
    this.child.on("exit", () => void this.end());
  }

  /** Why the connection closed, for a person. `cause` is what the protocol saw, which says less than an exit does. */
  async lastWords(cause: string): Promise<string> {
    const fallback = sleep(EXIT_WAIT_MS, `The connection to ${this.agent.label} broke. ${cause}`, { ref: false });
    const summary = await Promise.race([this.exit, fallback]);
    return this.stderr.trim() ? `${summary} The end of its error output:\n${this.stderr.trim()}` : summary;
  }

  end(): Promise<void> {
    this.ending ??= endTree(this.child).finally(() => {
      for (const pipe of [this.child.stdin, this.child.stdout, this.child.stderr])
        setTimeout(() => pipe.destroy(), 200).unref();
    });
    return this.ending;
  }

  private hint(code: number | null): string {
    const node = this.agent.adapter?.package?.node;
    const missing = code === 127 && /env: ['‘]?([\w.-]+)['’]?: No such file/.exec(this.stderr)?.[1];
    const fix = `set PATH in gatehouse.agents.${this.agent.name}.env`;
    if (missing) return ` It needs "${missing}", which is not on its PATH. Install that, or ${fix}.`;
    return node && /\bnode(\.js)?\b/i.test(this.stderr)
      ? ` It needs Node ${node} or later: check that, or ${fix}.`
      : "";
  }

  private startFailure(error: { code?: string; message: string }): string {
    const { name, label, launch, adapter } = this.agent;
    const setting = `set gatehouse.agents.${name}.command to its full path`;
    if (error.code !== "ENOENT") return `${label} could not start: ${error.message}. Check it, or ${setting}.`;
    const spec = adapter?.package && `${adapter.package.name}@${adapter.package.version}`;
    const install = spec ? `Install it with "Gatehouse: Add Agent…" or "npm install --global ${spec}"` : "Install it";
    if (existsSync(launch.command))
      return `${label} could not start: the interpreter in the first line of ${launch.command} was not found. Install that.`;
    return `${label} could not start: the command "${launch.command}" was not found. ${install}, or ${setting}.`;
  }
}
