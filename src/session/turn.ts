import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { ToolCall } from "../agents/claim";
import type { Source } from "../policy/action";
import type { ToolEntry } from "./entry";

export interface TrackedCall {
  call: ToolCall;
  card: ToolEntry;
}

export interface Approval {
  /** The kind of lent call that it covers. */
  source: Exclude<Source, "permission">;
  /** The file's real path, or the command. */
  target: string;
  cwd?: string;
  card?: ToolEntry;
  /** The text that the person was shown as the result, if they were shown one. */
  shown?: string;
}

/** What the agent knows of a file: the text that it read or wrote, or the disk as it was when an edit was approved. */
export type Knowledge = { digest: string } | { stamp: string };

/** One prompt and all that follows from it. Nothing that it holds has any force in a later turn. */
export class Turn {
  readonly id = randomUUID();
  readonly calls = new Map<string, TrackedCall>();
  /** By real path. */
  readonly known = new Map<string, Knowledge>();
  private readonly approvals = new Set<Approval>();
  private readonly ending = new AbortController();
  /** Aborts when the turn ends here, which may be before the agent knows it. */
  readonly signal = this.ending.signal;

  constructor() {
    // Each open question listens.
    setMaxListeners(0, this.signal);
  }

  get ended(): boolean {
    return this.signal.aborted;
  }

  addApproval(approval: Approval): void {
    this.approvals.add(approval);
  }

  /** An approval covers one lent call. */
  takeApproval(covers: (approval: Approval) => boolean): Approval | undefined {
    for (const approval of this.approvals) if (covers(approval) && this.approvals.delete(approval)) return approval;
    return undefined;
  }

  /** Resolves a while after the turn has ended, without keeping the process alive for it. */
  afterEnd(delay: number): Promise<undefined> {
    return new Promise((resolve) => {
      const wait = (): void => void setTimeout(() => resolve(undefined), delay).unref();
      if (this.ended) wait();
      else this.signal.addEventListener("abort", wait);
    });
  }

  end(): void {
    this.ending.abort();
  }
}

export function isFinished(status: string | undefined): boolean {
  return status === "completed" || status === "failed";
}
