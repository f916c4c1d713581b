import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { DecisionRecord } from "./record";
import { createHistoryFolder, historyFolder } from "./segments";

export const CALLS_SUFFIX = ".calls";

const WRITE_MS = 200;

/** Keeps how a session's tool calls ended, which is known only after their records are written. */
export class CallLog {
  private pending = "";
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly state: string,
    private readonly session: string,
    private readonly onError: (error: unknown) => void,
  ) {}

  note(id: string, status: string): void {
    this.pending += `\n${JSON.stringify({ v: 1, id, status })}`;
    this.timer ??= setTimeout(() => this.flush(), WRITE_MS);
  }

  flush(): void {
    const { pending } = this;
    clearTimeout(this.timer);
    [this.pending, this.timer] = ["", undefined];
    try {
      if (pending)
        appendFileSync(join(createHistoryFolder(this.state), this.session + CALLS_SUFFIX), pending, { mode: 0o600 });
    } catch (error) {
      this.onError(error);
    }
  }
}

/** How the decision's tool call last ended, if that is known. */
export function callStatusOf(state: string, { id, session }: DecisionRecord): string | undefined {
  const path = join(historyFolder(state), session + CALLS_SUFFIX);
  const lines = /^[\w-]+$/.test(session) && existsSync(path) ? readFileSync(path, "utf8") : "";
  const at = lines.lastIndexOf(`"id":"${id}"`);
  return at < 0 ? undefined : /^[^\n]*"status":"(\w+)"/.exec(lines.slice(at))?.[1];
}
