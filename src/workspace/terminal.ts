import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { endTree, type Launch, startTree } from "./process-tree";

export interface ExitStatus {
  exitCode: number | null;
  signal: string | null;
}

export interface Limits {
  outputBytes: number;
  timeoutMs: number;
}

/** How long output may still come after the exit. Something in the background can hold the pipes for good. */
const DRAIN_MS = 100;
const COULD_NOT_START = 127;

/** Lines are judged as bash, so only bash may run them as judged. Other shells split some lines differently. */
export function lineShell(): { shell: string | true; foreign: boolean } {
  const hasBash = process.platform !== "win32" && existsSync("/bin/bash");
  return { shell: hasBash ? "/bin/bash" : true, foreign: !hasBash };
}

/** One command, with the tail of its output. It has no input. */
export class Terminal {
  readonly exited: Promise<ExitStatus>;
  status?: ExitStatus;
  private readonly child: ChildProcess;
  private readonly timer: NodeJS.Timeout;
  private chunks: Buffer[] = [];
  private size = 0;
  private truncated = false;

  constructor(
    launch: Launch,
    private readonly limits: Limits,
    private readonly onOutput: () => void,
  ) {
    // With a socket as its input, bash takes itself for a remote shell and runs ~/.bashrc.
    const child = startTree(launch, "ignore");
    this.child = child;

    // Decoding each pipe by itself keeps the other's output out of the middle of a character.
    for (const pipe of [child.stdout, child.stderr])
      pipe.setEncoding("utf8").on("data", (text: string) => this.append(text));
    this.timer = setTimeout(() => {
      if (!this.status)
        this.append(`\n[Gatehouse ended the command at its time limit of ${limits.timeoutMs / 1000} s.]\n`);
      void this.kill();
    }, limits.timeoutMs);
    this.exited = new Promise((resolve) => {
      const settle = (exitCode: number | null, signal: string | null): void =>
        resolve((this.status ??= { exitCode, signal }));
      child.on("error", (error) => {
        this.append(`[The command could not start: ${error.message}]\n`);
        settle(COULD_NOT_START, null);
      });
      child.on("exit", (code, signal) => setTimeout(settle, DRAIN_MS, code, signal).unref());
      child.on("close", settle);
    });
  }

  /** At most the last `limit` bytes, starting at a character. */
  output(limit = this.limits.outputBytes): { output: string; truncated: boolean } {
    const all = this.compact();
    let start = Math.max(0, all.length - limit);
    while (((all[start] ?? 0) & 0xc0) === 0x80) start++;
    return { output: all.toString("utf8", start), truncated: this.truncated || start > 0 };
  }

  /** Ends the command and all that it started. */
  async kill(): Promise<void> {
    clearTimeout(this.timer);
    await endTree(this.child);
    await this.exited;
    this.child.stdout?.destroy();
    this.child.stderr?.destroy();
  }

  private append(text: string): void {
    const chunk = Buffer.from(text);
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size > 2 * this.limits.outputBytes) this.compact();
    this.onOutput();
  }

  private compact(): Buffer {
    const excess = Math.max(0, this.size - this.limits.outputBytes);
    const kept = Buffer.concat(this.chunks).subarray(excess);
    this.truncated ||= excess > 0;
    [this.chunks, this.size] = [[kept], kept.length];
    return kept;
  }
}
