import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DecisionRecord } from "./record";

export const SEGMENT_SUFFIX = ".jsonl";

export function historyFolder(state: string): string {
  return join(state, "history");
}

export function createHistoryFolder(state: string): string {
  mkdirSync(historyFolder(state), { recursive: true, mode: 0o700 });
  return historyFolder(state);
}

/** Appends to a segment that no one else writes, so windows and CLI runs need no lock. */
export class HistoryWriter {
  private descriptor?: number;

  constructor(private readonly state: string) {}

  /** When this returns, the record survives the death of the process. */
  append(record: DecisionRecord): void {
    try {
      // A segment that was deleted would still take the record, and lose it.
      if (this.descriptor !== undefined && fstatSync(this.descriptor).nlink === 0) this.close();
      this.descriptor ??= this.openSegment();
      writeFileSync(this.descriptor, `${JSON.stringify(record)}\n`);
    } catch (error) {
      // The line may be torn, so the next record starts a new segment.
      this.close();
      throw error;
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private openSegment(): number {
    const name = `${new Date().toISOString().replace(/\W/g, "")}-${randomUUID().slice(0, 8)}${SEGMENT_SUFFIX}`;
    return openSync(join(createHistoryFolder(this.state), name), "ax", 0o600);
  }
}
