import { readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import bytes from "bytes";
import ms from "ms";
import { writeStateFile } from "../workspace/state";
import { CALLS_SUFFIX } from "./calls";
import { createHistoryFolder, SEGMENT_LIFE_MS, SEGMENT_SUFFIX } from "./segments";

export interface Retention {
  maxAge?: string;
  maxSize?: string;
}

const DEFAULTS = { age: ms("2y"), size: bytes("2GB") as number };

/** Deletes the oldest files that are past either limit, but none that a writer could still append to. */
export async function pruneHistory(state: string, retention: Retention = {}): Promise<void> {
  const { age, size } = await limitsOf(state, retention);
  const files = await Promise.all(
    (await filesOf(state)).map(async (path) => ({ path, stats: await stat(path).catch(() => undefined) })),
  );
  let total = 0;
  for (const { path, stats } of files.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))) {
    const idle = Date.now() - (stats?.mtimeMs ?? Date.now());
    total += stats?.size ?? 0;
    if (idle > SEGMENT_LIFE_MS && (idle > age || total > size)) await rm(path, { force: true });
  }
}

export async function clearHistory(state: string): Promise<void> {
  await Promise.all((await filesOf(state)).map((path) => rm(path, { force: true })));
}

/** The editor and the CLI share the history but not their settings. A run that sets no limit keeps what another asked to keep. */
async function limitsOf(state: string, { maxAge, maxSize }: Retention): Promise<typeof DEFAULTS> {
  const path = join(state, "retention.v1.json");
  const kept: Partial<typeof DEFAULTS> = await readFile(path, "utf8").then(JSON.parse, () => ({}));
  const limits = {
    age: maxAge ? ms(maxAge as ms.StringValue) : Math.max(DEFAULTS.age, kept.age ?? 0),
    size: maxSize ? (bytes(maxSize) as number) : Math.max(DEFAULTS.size, kept.size ?? 0),
  };
  if ((maxAge || maxSize) && (limits.age !== kept.age || limits.size !== kept.size))
    writeStateFile(path, JSON.stringify(limits));
  return limits;
}

async function filesOf(state: string): Promise<string[]> {
  const folder = createHistoryFolder(state);
  const names = (await readdir(folder)).filter((name) => name.endsWith(SEGMENT_SUFFIX) || name.endsWith(CALLS_SUFFIX));
  return names.map((name) => join(folder, name));
}
