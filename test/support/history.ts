import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bound } from "../../src/history/bound";
import { History } from "../../src/history/query";
import { OPTIONS } from "./gate";

export const EPOCH = Date.UTC(2026, 0, 1);

/** A record as the gate writes it, `number` seconds after EPOCH. */
export function record(number, fields = {}): any {
  return bound({
    v: 1,
    id: `${number}`,
    time: new Date(EPOCH + number * 1000).toISOString(),
    turn: "t",
    session: "s",
    agent: "a",
    profile: "ask",
    workspace: "/w",
    source: "permission",
    kind: "edit",
    tool: null,
    cwd: "/w",
    locations: [],
    options: OPTIONS,
    selectedOptionId: "yes",
    outcome: "allowed",
    reason: "allowed-by-user",
    rule: null,
    gate: { decision: "ask", policy: "ask", ceiling: "unrestricted" },
    ...fields,
  });
}

/** Writes a segment that was last changed when its last record was made. */
export function writeSegment(state, name, records) {
  mkdirSync(join(state, "history"), { recursive: true });
  const path = join(state, "history", `${name}.jsonl`);
  writeFileSync(path, records.map((each) => `${JSON.stringify(each)}\n`).join(""));
  const modified = new Date(records.at(-1).time);
  utimesSync(path, modified, modified);
  return path;
}

export function found(state, filter = {}) {
  const search = new History(state).search(filter);
  const records = [...search.records()];
  return { records, ids: records.map(({ id }) => Number(id)), damaged: search.damaged };
}
