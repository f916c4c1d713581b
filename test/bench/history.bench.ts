import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { PAGE } from "../../src/webview/decisions/messages";
import { Thread } from "../../src/workspace/thread";
import { cli } from "../support/cli";
import { EPOCH, record, writeSegment } from "../support/history";
import { createScratch } from "../support/scratch";
import { startEditor } from "../support/workbench";
import { median, table } from "./measure";

const PER_SEGMENT = 500;

/** Sessions that overlap, with reads, edits and commands of which few are alike. */
function fill({ state, workspace }, segments) {
  let seed = 1;
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  for (let segment = 0; segment < segments; segment++) {
    const start = (Date.now() - EPOCH) / 1000 - (segments - segment + 2) * 900;
    const shared = {
      session: randomUUID(),
      workspace,
      cwd: workspace,
      agent: ["claude", "codex", "gemini"][segment % 3],
      agentVersion: "1.2.3",
      mode: "default",
      sandbox: "writable",
    };
    let turn;
    const records = Array.from({ length: PER_SEGMENT }, (_, index) => {
      if (index % 20 === 0) turn = randomUUID();
      const path = `${workspace}/src/part${random(40)}/file${random(5000)}.ts`;
      const locations = [{ path, realPath: path, inScope: true }];
      const gate = { decision: "allow", reason: "allowed-by-policy", policy: "ask", ceiling: "unrestricted" };
      const asked = { ...gate, decision: "ask", reason: undefined, why: "no allow rule covers it" };
      const command = [`npm test -- ${path}`, `git diff ${path} | head -${random(99)}`, `npx tsc && node ${path}`][
        random(3)
      ];
      const rejects = random(10) === 0 && { outcome: "denied", reason: "rejected-by-user" };
      const read = {
        source: "read",
        kind: "read",
        tool: "fs/read_text_file",
        options: [],
        reason: gate.reason,
        gate,
        locations,
      };
      const edit = { tool: "Edit", title: `Edit ${path}`, locations, gate: asked, waitedMs: 2000, ...rejects };
      const run = {
        tool: "Bash",
        kind: "execute",
        title: command,
        command,
        gate: { ...asked, reaches: [path] },
        waitedMs: 2000,
      };
      return record(start + index * 3, { ...shared, id: randomUUID(), turn, ...[read, read, edit, run][random(4)] });
    });
    writeSegment(state, `${segment}`, records);
  }
}

describe.each([200, 2000])("%d segments", (segments) => {
  const scratch = createScratch();
  const title = `${(segments * PER_SEGMENT).toLocaleString("en")} records`;
  beforeAll(() => fill(scratch, segments), 300_000);
  afterAll(scratch.remove);

  test("the history's worker, started afresh each time", async () => {
    process.env.GATEHOUSE_HOME = scratch.state;
    const delay = monitorEventLoopDelay({ resolution: 1 });
    const setup = { settings: {}, folders: [], overrides: [], fallbackProfile: "ask" };
    const lastTenth = Date.now() - (segments / 10 + 1) * 900_000;
    const queries = {
      "Every record counted": { tab: "history", filter: {} },
      "A search for a rare word": { tab: "history", filter: { text: "Part7/File123." } },
      "A search for a word in a twelfth of all": { tab: "history", filter: { text: "npm" } },
      "A search for a word in all": { tab: "history", filter: { text: "src" } },
      "A file's decisions": { tab: "history", filter: { file: `${scratch.workspace}/src/part7/file123.ts` } },
      "Replay of the newest tenth": { tab: "replay", filter: { since: lastTenth } },
      Suggestions: { tab: "suggest", filter: {} },
    };
    const rows = [];
    for (const [name, query] of Object.entries(queries)) {
      const runs = [];
      for (let round = 0; round < 3; round++) {
        const [start, before] = [performance.now(), process.memoryUsage.rss()];
        let [first, peak] = [undefined, before];
        const sampling = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 10);
        delay.enable();
        const thread = new Thread<any>(resolve("dist/history-worker.js"));
        const job = {
          query: { ...query, limit: PAGE, profile: "auto-edit" },
          setup: query.tab === "history" ? undefined : setup,
        };
        const result = await thread.run("show", job, () => (first ??= performance.now() - start));
        const all = performance.now() - start;
        expect(result.tab).toBe(query.tab);
        clearInterval(sampling);
        delay.disable();
        runs.push([first ?? all, all, delay.max / 1e6, (peak - before) / 2 ** 20]);
        delay.reset();
        await thread.stop();
      }
      const column = (at) => runs.map((run) => run[at]);
      rows.push([name, median(column(0)), median(column(1)), Math.max(...column(2)), Math.max(...column(3))]);
    }
    table([title, "First results, ms", "All, ms", "Longest block, ms", "Memory, MB"], rows);
  });

  test("gatehouse history", async () => {
    const rows = [];
    for (const flags of ["", "--search Part7/File123.", "--count"]) {
      const times = [];
      for (let round = 0; round < 3; round++) {
        const start = performance.now();
        expect((await cli(scratch, ["history", ...flags.split(" ").filter(Boolean)])).code).toBe(0);
        times.push(performance.now() - start);
      }
      rows.push([`history ${flags}`, median(times)]);
    }
    table([`CLI, ${title}`, "ms"], rows);
  });

  test.runIf(process.env.GATEHOUSE_OFFLINE)("the Decisions view", async () => {
    const editor = await startEditor(scratch);
    onTestFinished(editor.stop);
    await editor.page.addInitScript(() =>
      setInterval(() => {
        if (document.querySelector(".decision")) (window as any).decisionAt ??= performance.now();
      }, 2),
    );
    const runs = [];
    for (let round = 0; round < 3; round++) {
      await editor.open();
      const view = await editor.decisions();
      await view.locator('main[aria-busy="false"]').waitFor();
      await editor.page.waitForTimeout(3000);
      runs.push(
        await view.evaluate(async () => {
          const start = performance.now();
          Object.assign(document.querySelector("input"), { value: "npm" }).dispatchEvent(new Event("input"));
          do await new Promise((resolve) => setTimeout(resolve, 5));
          while (document.querySelector("main").ariaBusy === "true");
          return [
            (window as any).decisionAt -
              (performance.getEntriesByType("resource").find(({ name }) => name.endsWith("decisions.js")) as any)
                .responseEnd,
            performance.now() - start,
          ];
        }),
      );
    }
    expect(runs.flat().every(Number.isFinite)).toBe(true);
    table(
      [`The view, ${title}`, "ms"],
      ["First page, from its script's arrival", "A search, with its counts"].map((name, at) => [
        name,
        median(runs.map((run) => run[at])),
      ]),
    );
  });
});
