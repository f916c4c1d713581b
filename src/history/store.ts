import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DecisionRecord } from "./record";
import { createHistoryFolder, SEGMENT_LIFE_MS, SEGMENT_SUFFIX } from "./segments";

const MAX_SEGMENT_BYTES = 2 ** 21;

/** Appends to a segment that no one else writes, so windows and CLI runs need no lock. */
export class HistoryWriter {
  private descriptor?: number;
  private openedAt = 0;

  constructor(private readonly state: string) {}

  /** When this returns, the record survives the death of the process. */
  append(record: DecisionRecord): void {
    try {
      if (this.descriptor !== undefined && this.isSpent(this.descriptor)) this.close();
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

  /** A segment that was deleted would still take the record, and lose it. */
  private isSpent(descriptor: number): boolean {
    const { nlink, size } = fstatSync(descriptor);
    return nlink === 0 || size > MAX_SEGMENT_BYTES || Date.now() - this.openedAt >= SEGMENT_LIFE_MS;
  }

  private openSegment(): number {
    this.openedAt = Date.now();
    const name = `${new Date().toISOString().replace(/\W/g, "")}-${randomUUID().slice(0, 8)}${SEGMENT_SUFFIX}`;
    return openSync(join(createHistoryFolder(this.state), name), "ax", 0o600);
  }
}
