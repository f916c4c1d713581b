import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { FORMATS } from "../../src/history/export";
import { mask } from "../../src/history/mask";
import { History } from "../../src/history/query";
import { pruneHistory } from "../../src/history/retention";
import { HistoryWriter } from "../../src/history/store";
import { tally } from "../../src/history/tally";
import { EPOCH, found, record, writeSegment } from "../support/history";
import { useScratch } from "../support/scratch";

function writerIn(state) {
  const writer = new HistoryWriter(state);
  onTestFinished(() => writer.close());
  return writer;
}

test("the records of several writers come newest first, whole across blocks and segments", () => {
  const { state } = useScratch();
  const writers = [writerIn(state), writerIn(state), writerIn(state)];
  const title = "日本語😀".repeat(800);
  for (let number = 0; number < 900; number++) writers[number % 3].append(record(number, { title }));
  const { ids, records, damaged } = found(state);
  expect(ids).toEqual(Array.from({ length: 900 }, (_, index) => 899 - index));
  expect([new Set(records.map((each) => each.title)), damaged]).toEqual([new Set([title]), 0]);
  expect(readdirSync(join(state, "history"))).toHaveLength(6);
});

test("a search and its counts agree with reading every record", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "N", "n", "l", "é", "É", "\n", '"', "\\", ":", " ", "😀", "."),
    maxLength: 5,
  });
  const facets = {
    outcome: fc.constantFrom("allowed", "denied"),
    agent: fc.constantFrom("x", 'q"é'),
    workspace: fc.constantFrom("/w", "C:\\w"),
  };
  const fields = fc.record({ ...facets, command: text, at: fc.nat(40) });
  const filters = fc.record(
    {
      text: text.map((each) => each.slice(0, 2)).filter((each) => each.isWellFormed()),
      outcome: fc.array(facets.outcome),
      agent: fc.array(facets.agent),
      workspace: fc.array(facets.workspace),
      since: fc.nat(20).map((at) => EPOCH + at * 1000),
      until: fc.nat(60).map((at) => EPOCH + at * 1000),
    },
    { requiredKeys: [] },
  );
  const { root } = useScratch();
  let runs = 0;
  fc.assert(
    fc.property(fc.array(fc.array(fields, { minLength: 1 }), { maxLength: 4 }), filters, (segments, filter: any) => {
      const state = join(root, `${runs++}`);
      let id = 0;
      const all = segments.flatMap((own, index) => {
        const records = own
          .toSorted((a, b) => a.at - b.at)
          .map(({ at, ...rest }) => record(at, { ...rest, id: `${id++}`, profile: "p", reason: "r" }));
        writeSegment(state, index, records);
        return records;
      });
      const matches = (each, but?) =>
        ["outcome", "agent", "workspace"].every(
          (key) => key === but || !filter[key]?.length || filter[key].includes(each[key]),
        ) &&
        Date.parse(each.time) >= (filter.since ?? 0) &&
        Date.parse(each.time) < (filter.until ?? Infinity) &&
        [each.kind, each.agent, each.command].some((value) =>
          value.toLowerCase().includes(filter.text?.toLowerCase() ?? ""),
        );
      const expected = all.filter((each) => matches(each));
      const { records } = found(state, filter);
      expect(new Set(records.map((each) => each.id))).toEqual(new Set(expected.map((each) => each.id)));
      expect(records.map(({ time }) => time)).toEqual(
        expected.map(({ time }) => time).sort((a, b) => b.localeCompare(a)),
      );
      const { total, counts, timeline } = tally([...new History(state).search(filter).hits()], filter);
      expect([total, timeline?.bars.flat().reduce((sum, each) => sum + each) ?? 0]).toEqual([
        expected.length,
        expected.length,
      ]);
      expect(counts.outcome.find(({ value }) => value === "denied")?.count ?? 0).toBe(
        all.filter((each) => each.outcome === "denied" && matches(each, "outcome")).length,
      );
    }),
    { numRuns: 400 },
  );
});

test("a search looks at what was asked, and not at the format or the options", () => {
  const { state } = useScratch();
  const place = (path) => [{ path, realPath: path, inScope: true }];
  writeSegment(state, "a", [
    record(1, { locations: place("/w/cafe\u0301/a.ts") }),
    record(2, { locations: place("/w/a.tsx") }),
    record(3, { command: "rm a.ts", gate: { decision: "ask", reaches: ["/w/a.ts"] } }),
  ]);
  for (const text of ["path", "true", "null", "Always", "permission"]) expect(found(state, { text }).ids).toEqual([]);
  expect(found(state, { text: "CAFÉ" }).ids).toEqual([1]);
  expect([found(state, { file: "/w/a.ts" }).ids, found(state, { file: "/w/cafe\u0301" }).ids]).toEqual([[3], [1]]);
  expect(found(state, { id: "2" }).ids).toEqual([2]);
});

test("a search that is kept sees what was added and what was deleted", () => {
  const { state } = useScratch();
  const [history, writer] = [new History(state), writerIn(state)];
  const ids = () => [...history.search({}).records()].map(({ id }) => id);
  const old = writeSegment(state, "old", [record(1)]);
  writer.append(record(2));
  expect(ids()).toEqual(["2", "1"]);
  writer.append(record(3));
  rmSync(old);
  expect(ids()).toEqual(["3", "2"]);
});

test("a damaged line costs that line alone, and is counted", () => {
  const { state } = useScratch();
  const segment = writeSegment(state, "a", [record(1)]);
  const line = JSON.stringify(record(2));
  const damage = [
    "null",
    '{"v":1}',
    line.replace('"locations"', "\0\0\0"),
    line.slice(0, 300),
    "x".repeat(3e6),
    JSON.stringify({ ...record(2), title: 5 }),
  ];
  appendFileSync(segment, `${damage.join("\n")}\n${line}\n${line.slice(0, 20)}`);
  expect(found(state)).toMatchObject({ ids: [2, 1], damaged: 7 });
});

test("a segment that an editor or a JSON tool has saved reads as before", () => {
  const { state } = useScratch();
  const segment = writeSegment(state, "a", [record(1, { command: "Grüße" }), record(2), record(3)]);
  const [first, second, third] = readFileSync(segment, "utf8").split("\n");
  const sorted = JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(second)).reverse()), null, 1).replaceAll(
    "\n",
    "",
  );
  writeFileSync(segment, `\uFEFF${first}\r\n\r\n${sorted}\r\n${third}`);
  expect(found(state)).toMatchObject({ ids: [3, 2, 1], damaged: 0 });
  expect(found(state, { text: "grüße" }).ids).toEqual([1]);
});

test("retention deletes the oldest, by age and by size, and never what a writer may hold", async () => {
  const { state } = useScratch();
  const aged = (days) => writeSegment(state, `d${days}`, [record((Date.now() - EPOCH) / 1000 - days * 86_400)]);
  const paths = [0, 1, 10, 100, 800].map(aged);
  const left = () => paths.filter(existsSync).length;
  await pruneHistory(state);
  expect(left()).toBe(4);
  await pruneHistory(state, { maxAge: "30d" });
  expect(left()).toBe(3);
  await pruneHistory(state, { maxSize: `${(statSync(paths[0]).size * 2.5) | 0}B` });
  expect(paths.map(existsSync).slice(0, 3)).toEqual([true, true, false]);
  await pruneHistory(state, { maxSize: "1B" });
  expect(paths.map(existsSync).slice(0, 2)).toEqual([true, false]);
});

test("a run with no retention of its own keeps what another asked to keep, and no less than the default", async () => {
  const { state } = useScratch();
  const aged = (days) => writeSegment(state, `d${days}`, [record((Date.now() - EPOCH) / 1000 - days * 86_400)]);
  const ancient = aged(1000);
  await pruneHistory(state, { maxAge: "10y" });
  await pruneHistory(state);
  expect(existsSync(ancient)).toBe(true);
  await pruneHistory(state, { maxAge: "1d" });
  const recent = aged(30);
  await pruneHistory(state);
  expect([existsSync(ancient), existsSync(recent)]).toEqual([false, true]);
});

test("a writer leaves its segment before retention may take it", () => {
  const { state } = useScratch();
  const writer = writerIn(state);
  writer.append(record(1));
  vi.setSystemTime(Date.now() + 3_600_000);
  onTestFinished(() => void vi.useRealTimers());
  writer.append(record(2));
  expect(readdirSync(join(state, "history"))).toHaveLength(2);
});

test.each([
  ["=1+1", "'=1+1"],
  [" @SUM(A1)", "' @SUM(A1)"],
  ["-rf", "'-rf"],
  ["a;=cmd|x", "a;'=cmd|x"],
  ["\t=1", "\\t=1"],
  ["007", "'007"],
  ["1-2", "'1-2"],
  ['say "hi",\nthen', 'say ""hi"",\\nthen'],
  ["npm test", "npm test"],
])("in CSV, the command %j stays text", (command, cell) => {
  expect(FORMATS.csv.lines([record(1, { command })])).toContain(`,"${cell}",`);
});

test.skipIf(process.platform === "win32")("the history is private, and goes on after it was deleted", () => {
  const { state } = useScratch();
  const writer = writerIn(state);
  writer.append(record(1));
  rmSync(state, { recursive: true });
  writer.append(record(2));
  expect(found(state).ids).toEqual([2]);
  const paths = [state, join(state, "history", readdirSync(join(state, "history"))[0])];
  expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("a record is bounded, says so, and keeps the location that refused it", () => {
  const locations = Array.from({ length: 5000 }, (_, index) => ({
    path: `/${index}`,
    realPath: `/${index}`,
    inScope: index !== 4999,
  }));
  const stored = record(1, { command: "x".repeat(1_000_000), locations });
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
