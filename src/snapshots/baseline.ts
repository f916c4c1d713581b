import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { entriesOf } from "../workspace/folders";
import { isRunning } from "../workspace/process-tree";
import type { FileState, TurnChanges } from "./format";

/** A path's stamp and state, in one string, which keeps half a million of them small. */
export type Known = string;

export type OpenTurn = Omit<TurnChanges, "v" | "changes">;

const BATCH = 5000;

export function known(stamp: string, state: FileState): Known {
  // A template would keep each piece in memory, where `join` makes one flat string.
  return [stamp, JSON.stringify(state)].join("\t");
}

export function stateIn(entry: Known | undefined): FileState | null {
  return entry === undefined ? null : (JSON.parse(entry.slice(entry.indexOf("\t") + 1)) as FileState);
}

export function hasStamp(entry: Known | undefined, stamp: string): boolean {
  return entry !== undefined && entry[stamp.length] === "\t" && entry.startsWith(stamp);
}

/** The workspace as it was last seen. Each change is appended to a file, so it outlives a kill and seeds the next session. */
export class Baseline {
  readonly entries = new Map<string, Known>();
  /** A turn that its process did not live to finish. */
  interrupted?: OpenTurn;
  readonly file: string;
  private unwritten: string[] = [];

  constructor(store: string) {
    const folder = join(store, "baselines");
    mkdirSync(folder, { recursive: true });
    this.file = join(folder, `${Date.now()}-${randomUUID()}.${process.pid}`);
    const files = baselineFiles(store);
    const left = files.filter(({ live }) => !live);
    const seed = left.at(-1) ?? files.at(-1);
    if (seed) this.interrupted = readBaseline(seed.path, this.entries);
    if (seed?.live) this.interrupted = undefined;
    appendFileSync(this.file, "", { mode: 0o600 });
    for (const [path, entry] of this.entries) this.write(path, entry);
    this.mark(this.interrupted);
    for (const { path } of left) rmSync(path, { force: true });
  }

  set(path: string, entry: Known | undefined): void {
    if (entry === undefined) this.entries.delete(path);
    else this.entries.set(path, entry);
    this.write(path, entry);
  }

  /** Notes that a turn has begun, or with none, that it has ended. */
  mark(turn?: OpenTurn): void {
    this.unwritten.push(`""\t${JSON.stringify(turn ?? null)}\n`);
    this.flush();
  }

  close(): void {
    this.flush();
    if (existsSync(this.file)) renameSync(this.file, this.file.replace(/\d+$/, "closed"));
  }

  private write(path: string, entry: Known | undefined): void {
    if (this.unwritten.push(`${JSON.stringify(path)}\t${entry ?? ""}\n`) >= BATCH) this.flush();
  }

  private flush(): void {
    const text = this.unwritten.join("");
    this.unwritten = [];
    appendFileSync(this.file, text);
  }
}

/** Oldest first. */
export function baselineFiles(store: string): { path: string; live: boolean }[] {
  const folder = join(store, "baselines");
  const names = entriesOf(folder).map(({ name }) => name);
  return names.sort().map((name) => ({ path: join(folder, name), live: isRunning(Number(name.split(".")[1])) }));
}

/** Reads a baseline's file into `entries`, a block at a time. Returns the turn that was open at its end. */
export function readBaseline(file: string, entries: Map<string, Known>): OpenTurn | undefined {
  let open: OpenTurn | undefined;
  for (const line of wholeLines(file)) {
    const tab = line.indexOf("\t");
    try {
      const [path, value] = [JSON.parse(line.slice(0, tab)) as string, line.slice(tab + 1)];
      if (path === "") open = (JSON.parse(value) as OpenTurn | null) ?? undefined;
      else if (value.endsWith("}")) entries.set(path, value);
      else entries.delete(path);
    } catch {
      // The file is only read again.
    }
  }
  return open;
}

function* wholeLines(file: string): Generator<string> {
  if (!existsSync(file)) return;
  const [descriptor, block, decoder] = [openSync(file, "r"), Buffer.allocUnsafe(2 ** 20), new StringDecoder()];
  try {
    let partial = "";
    for (let size = readSync(descriptor, block); size > 0; size = readSync(descriptor, block)) {
      const lines = (partial + decoder.write(block.subarray(0, size))).split("\n");
      partial = lines.pop() as string;
      yield* lines;
    }
  } finally {
    closeSync(descriptor);
  }
}
