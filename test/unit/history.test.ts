import { appendFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { mask } from "../../src/history/mask";
import { findRecords } from "../../src/history/query";
import { bound } from "../../src/history/record";
import { HistoryWriter } from "../../src/history/store";
import { useScratch } from "../support/scratch";

function record(number, fields = {}): any {
  const time = new Date(Date.UTC(2026, 0, 1, 0, 0, number)).toISOString();
  const fixed = { v: 1, agent: "a", profile: "p", workspace: "/w", source: "permission", kind: "edit", cwd: "/w" };
  return {
    ...fixed,
    id: `${number}`,
    time,
    locations: [],
    options: [],
    outcome: "allowed",
    reason: "allowed-by-user",
    ...fields,
  };
}

function writerIn(state) {
  const writer = new HistoryWriter(state);
  onTestFinished(() => writer.close());
  return writer;
}

const ids = ({ records }) => records.map(({ id }) => Number(id));

test("the records of several writers come newest first, whole across blocks", async () => {
  const { state } = useScratch();
  const writers = [writerIn(state), writerIn(state), writerIn(state)];
  const title = "日本語😀".repeat(100);
  for (let number = 0; number < 600; number++) writers[number % 3].append(record(number, { title }));
  const all = await findRecords(state, { limit: 600 });
  expect(ids(all)).toEqual(Array.from({ length: 600 }, (_, index) => 599 - index));
  expect(new Set(all.records.map((found) => found.title))).toEqual(new Set([title]));
  expect([all.more, all.damaged]).toEqual([false, 0]);
  expect(await findRecords(state, { limit: 2 })).toMatchObject({ records: [{ id: "599" }, { id: "598" }], more: true });
});

test("filters combine", async () => {
  const { state } = useScratch();
  const writer = writerIn(state);
  writer.append(record(1, { outcome: "denied", command: "npm PUBLISH" }));
  writer.append(record(2, { command: "npm publish" }));
  writer.append(record(3, { outcome: "denied", command: "npm publish", workspace: "/other" }));
  writer.append(record(4, { outcome: "denied" }));
  expect(ids(await findRecords(state, { outcome: "denied", search: "publish", workspaces: ["/w"], limit: 9 }))).toEqual(
    [1],
  );
});

test("a damaged line costs that line alone, and is counted", async () => {
  const { state } = useScratch();
  const writer = writerIn(state);
  writer.append(record(1));
  const segment = join(state, "history", readdirSync(join(state, "history"))[0]);
  appendFileSync(segment, 'null\n{"v":1}\n');
  writer.append(record(2));
  appendFileSync(segment, '{"v":1,"id":"to');
  const page = await findRecords(state, { limit: 9 });
  expect([ids(page), page.damaged]).toEqual([[2, 1], 3]);
});

test.skipIf(process.platform === "win32")("the history is private, and goes on after it was deleted", async () => {
  const { state } = useScratch();
  const writer = writerIn(state);
  writer.append(record(1));
  rmSync(state, { recursive: true });
  writer.append(record(2));
  expect(ids(await findRecords(state, { limit: 9 }))).toEqual([2]);
  const paths = [state, join(state, "history", readdirSync(join(state, "history"))[0])];
  expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("a record is bounded, says so, and keeps the location that refused it", () => {
  const locations = Array.from({ length: 5000 }, (_, index) => ({
    path: `/${index}`,
    realPath: `/${index}`,
    inScope: index !== 4999,
  }));
  const stored = bound(record(1, { command: "x".repeat(1_000_000), locations }));
  expect(JSON.stringify(stored).length).toBeLessThan(10_000);
  expect(stored.command).toMatch(/\[cut: 995,904 more characters\]$/);
  expect([stored.locations[0].path, stored.cut]).toEqual(["/4999", { locations: 4950, options: 0 }]);
});

test.each([
  ["git clone https://bob:hunter2@example.com/r.git", "git clone https://bob:***@example.com/r.git"],
  ["psql postgres://app:p@ss@localhost/db", "psql postgres://app:***@localhost/db"],
  ["git push https://abc123@example.com/r", "git push https://***@example.com/r"],
  ['curl -H "Authorization: Bearer hunter2" x', 'curl -H "Authorization: Bearer ***" x'],
  ["curl -H 'X-Api-Key: hunter2' x", "curl -H 'X-Api-Key: ***' x"],
  ["curl -u bob:hunter2 x", "curl -u bob:*** x"],
  ["curl 'https://example.com/?a=1&access_token=hunter2&b=2'", "curl 'https://example.com/?a=1&access_token=***&b=2'"],
  [`curl -d '{"password": "hunter 2"}' x`, `curl -d '{"password": ***}' x`],
  ["AWS_SECRET_ACCESS_KEY='a b' STRIPE_KEY=c make", "AWS_SECRET_ACCESS_KEY=*** STRIPE_KEY=*** make"],
  ["deploy --token hunter2 --password=hunter2 now", "deploy --token *** --password=*** now"],
  ["mysql -uroot -phunter2 db", "mysql -uroot -p*** db"],
  [`echo ghp_${"a1".repeat(18)}`, "echo ***"],
  ["git commit -m 'Fix the tokenizer' && mkdir -p src/keys", "git commit -m 'Fix the tokenizer' && mkdir -p src/keys"],
])("%s is stored as %s", (command, stored) => {
  expect(mask(command)).toBe(stored);
});
