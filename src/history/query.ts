import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { citeRule } from "../policy/rule";
import type { DecisionRecord, Outcome } from "./record";
import { linesBackwards } from "./segment";
import { historyFolder, SEGMENT_SUFFIX } from "./store";

export interface Query {
  workspaces?: readonly string[];
  outcome?: Outcome;
  search?: string;
  /** A time, as in a record. */
  since?: string;
  exceptSession?: string;
  limit: number;
}

export interface Page {
  records: DecisionRecord[];
  more: boolean;
  /** Lines that were passed over because they are not records. */
  damaged: number;
}

/** File times are coarser than the clock, so a record can be a little newer than its segment seems. */
const FILE_TIME_SLACK_MS = 2000;

/** The newest records that match, newest first. It reads only as far back as it must. */
export async function findRecords(state: string, query: Query): Promise<Page> {
  const matches = matcher(query);
  const wanted = query.limit + 1;
  let found: DecisionRecord[] = [];
  let damaged = 0;
  for (const { path, size, modified } of segmentsNewestFirst(state)) {
    const oldest = found[wanted - 1]?.time ?? query.since ?? "";
    if (new Date(modified + FILE_TIME_SLACK_MS).toISOString() < oldest) break;
    const own: DecisionRecord[] = [];
    segment: for await (const lines of linesBackwards(path, size)) {
      for (const line of lines) {
        if (line.trim() === "") continue;
        const record = parseRecord(line);
        if (!record) damaged++;
        // A segment is one session's.
        else if (record.session === query.exceptSession && query.exceptSession) break segment;
        else if (record.time < oldest || own.length === wanted) break segment;
        else if (matches(record)) own.push(record);
      }
    }
    if (own.length > 0) found = [...found, ...own].sort(newestFirst).slice(0, wanted);
  }
  return { records: found.slice(0, query.limit), more: found.length > query.limit, damaged };
}

function newestFirst(a: DecisionRecord, b: DecisionRecord): number {
  return Number(a.time < b.time) - Number(a.time > b.time);
}

function segmentsNewestFirst(state: string): { path: string; size: number; modified: number }[] {
  const folder = historyFolder(state);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(SEGMENT_SUFFIX))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? { path, size: stats.size, modified: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.modified - a.modified);
}

function matcher({ workspaces, outcome, search }: Query): (record: DecisionRecord) => boolean {
  const needle = search?.toLowerCase();
  return (record) =>
    (!workspaces || workspaces.includes(record.workspace)) &&
    (!outcome || record.outcome === outcome) &&
    (!needle || searchable(record).toLowerCase().includes(needle));
}

function searchable(record: DecisionRecord): string {
  const { agent, profile, tool, kind, title, command, url, reason, locations } = record;
  const paths = locations.flatMap(({ path, realPath }) => [path, realPath]);
  return [agent, profile, tool, kind, title, command, url, reason, record.rule && citeRule(record.rule), ...paths].join(
    "\n",
  );
}

const TEXT_FIELDS = ["id", "time", "agent", "profile", "workspace", "source", "kind", "outcome", "reason"] as const;

/** Checks what readers rely on. */
function parseRecord(line: string): DecisionRecord | undefined {
  try {
    const record = JSON.parse(line) as DecisionRecord;
    const sound =
      record.v === 1 &&
      TEXT_FIELDS.every((field) => typeof record[field] === "string") &&
      record.locations.every(({ path }) => typeof path === "string") &&
      record.options.every(({ name, kind }) => typeof name === "string" && typeof kind === "string");
    return sound ? record : undefined;
  } catch {
    return undefined;
  }
}
