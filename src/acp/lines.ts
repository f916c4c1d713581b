import type { Readable } from "node:stream";

const MAX_LINE_BYTES = 64 * 2 ** 20;
const NEWLINE = 0x0a;

/**
 * A pipe's lines, read no faster than they are taken. Node's readline has no limit on a line's length, and also breaks at
 * U+2028, which JSON leaves as it is.
 */
export class Lines {
  ended = false;
  /** Last first. */
  private ready: string[] = [];
  private parts: Buffer[] = [];
  private size = 0;
  private wake?: () => void;

  constructor(private readonly input: Readable) {
    input.on("data", (chunk: Buffer) => this.add(chunk));
    input.on("error", () => undefined);
    input.on("close", () => {
      this.add(Buffer.from("\n"));
      this.ended = true;
    });
  }

  /** Undefined if none is ready. */
  take(): string | undefined {
    const line = this.ready.pop();
    if (line === undefined && this.size > MAX_LINE_BYTES)
      throw new Error(`It sent a message over ${MAX_LINE_BYTES / 2 ** 20} MB.`);
    return line;
  }

  more(): Promise<void> {
    this.input.resume();
    return new Promise((resolve) => (this.wake = resolve));
  }

  private add(chunk: Buffer): void {
    const end = this.size > MAX_LINE_BYTES ? -1 : chunk.lastIndexOf(NEWLINE);
    if (end >= 0) {
      const whole =
        this.size === 0
          ? chunk.toString("utf8", 0, end)
          : Buffer.concat([...this.parts, chunk.subarray(0, end)]).toString();
      this.ready = [...whole.split("\n").reverse(), ...this.ready];
      [this.parts, this.size] = [[], 0];
    }
    if (end + 1 < chunk.length) this.parts.push(chunk.subarray(end + 1));
    this.size += chunk.length - end - 1;
    // The pipe is not closed on a flood, or the agent would die of that and hide the cause.
    if (!this.wake) this.input.pause();
    this.wake?.();
    this.wake = undefined;
  }
}
