import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { entriesOf } from "../workspace/folders";
import { hashOf, workspaceKey } from "../workspace/hash";
import { writeStateFile } from "../workspace/state";
import type { FileState, TurnChanges } from "./format";

export function storeFolder(state: string, workspace: string): string {
  return join(state, "snapshots", "v1", workspaceKey(workspace));
}

export function objectPath(store: string, hash: string): string {
  return join(store, "objects", hash.slice(0, 2), hash.slice(2));
}

/** One workspace's file contents, each kept once under its hash, and its turns. */
export class Store {
  private readonly madeFolders = new Set<string>();
  private readonly temporary: string;

  constructor(readonly folder: string) {
    fs.mkdirSync(join(folder, "objects"), { recursive: true, mode: 0o700 });
    this.temporary = join(folder, `partial-${process.pid}-${randomUUID()}`);
  }

  put(bytes: Uint8Array): string {
    const hash = hashOf(bytes);
    const path = objectPath(this.folder, hash);
    if (fs.existsSync(path)) return hash;
    if (!this.madeFolders.has(dirname(path))) fs.mkdirSync(dirname(path), { recursive: true });
    this.madeFolders.add(dirname(path));
    fs.writeFileSync(this.temporary, bytes, { mode: 0o600 });
    fs.renameSync(this.temporary, path);
    return hash;
  }

  /** Throws if the content is gone or damaged. */
  get(hash: string): Buffer {
    const path = objectPath(this.folder, hash);
    const bytes = fs.existsSync(path) ? fs.readFileSync(path) : undefined;
    if (!bytes || hashOf(bytes) !== hash) throw new Error("its earlier content is no longer in the store");
    return bytes;
  }

  /** Empty for what has no content in the store. */
  contentOf(state: FileState | null): Buffer {
    return state?.type === "file" ? this.get(state.hash) : Buffer.alloc(0);
  }

  save(turn: TurnChanges): void {
    writeStateFile(this.pathOf(turn), JSON.stringify(turn));
  }

  remove(turn: TurnChanges): void {
    fs.rmSync(this.pathOf(turn), { force: true });
  }

  /** Oldest first, from the time `since` on. A file that cannot be read costs that turn alone. */
  turns(since = ""): TurnChanges[] {
    const folder = join(this.folder, "turns");
    const names = entriesOf(folder)
      .map(({ name }) => name)
      .filter((name) => name.endsWith(".json") && name >= compact(since));
    return names.sort().flatMap((name) => readTurn(join(folder, name)) ?? []);
  }

  private pathOf(turn: TurnChanges): string {
    return join(this.folder, "turns", nameOf(turn));
  }
}

export function findTurn(store: string, id: string): TurnChanges | undefined {
  const entry = entriesOf(join(store, "turns")).find(({ name }) => name.endsWith(`-${id}.json`));
  return entry && readTurn(join(store, "turns", entry.name));
}

function readTurn(path: string): TurnChanges | undefined {
  try {
    const turn = JSON.parse(fs.readFileSync(path, "utf8")) as TurnChanges;
    return turn.v === 1 && nameOf(turn) === basename(path) ? turn : undefined;
  } catch {
    return undefined;
  }
}

function nameOf({ time, id }: TurnChanges): string {
  return `${compact(time)}-${id}.json`;
}

function compact(time: string): string {
  return time.replace(/\W/g, "");
}
