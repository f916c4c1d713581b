import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";

export const SEGMENT_SUFFIX = ".jsonl";
/** No writer appends to a segment that is older, so such a one can be deleted without a lock. */
export const SEGMENT_LIFE_MS = 3_600_000;

/** V8 maps fresh memory for each string over 128 kB, which takes longer than searching it. */
const BLOCK_BYTES = 120 * 1024;
const MAX_LINE_BYTES = 2 ** 24;
const NEWLINE = 0x0a;

export interface Segment {
  path: string;
  size: number;
  /** No record in it is newer. */
  modified: number;
}

/** File times are coarser than the clock, so a record can be a little newer than its segment seems. */
const FILE_TIME_SLACK_MS = 2000;

export function historyFolder(state: string): string {
  return join(state, "history");
}

export function createHistoryFolder(state: string): string {
  mkdirSync(historyFolder(state), { recursive: true, mode: 0o700 });
  return historyFolder(state);
}

/** Newest first. */
export function listSegments(state: string): Segment[] {
  const folder = historyFolder(state);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(SEGMENT_SUFFIX))
    .sort()
    .reverse()
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? { path, size: stats.size, modified: stats.mtimeMs + FILE_TIME_SLACK_MS } : [];
    })
    .sort((a, b) => b.modified - a.modified);
}

let shared = Buffer.alloc(0);

/** Runs `use` with a reader whose result lasts until its next call. A segment that has just been pruned is passed over. */
export function withSegment(path: string, use: (read: (start: number, length: number) => Buffer) => void): void {
  let descriptor: number;
  try {
    descriptor = openSync(path, "r");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return;
    throw error;
  }
  try {
    use((start, length) => {
      if (shared.length < length) shared = Buffer.allocUnsafe(Math.max(length, BLOCK_BYTES));
      return shared.subarray(0, readSync(descriptor, shared, 0, length, start));
    });
  } finally {
    closeSync(descriptor);
  }
}

/** Visits a segment in blocks of whole lines. */
export function eachBlock({ path, size }: Segment, visit: (block: Buffer, offset: number) => void): void {
  withSegment(path, (read) => {
    for (let offset = 0, length = BLOCK_BYTES; offset < size; ) {
      const block = read(offset, Math.min(length, size - offset));
      if (block.length === 0) return;
      const whole = block.length < length || length >= MAX_LINE_BYTES ? block.length : block.lastIndexOf(NEWLINE) + 1;
      if (whole > 0) visit(block.subarray(0, whole), offset);
      [offset, length] = [offset + whole, whole > 0 ? BLOCK_BYTES : length * 2];
    }
  });
}
