import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { expect, test } from "vitest";
import { protectionRules } from "../../src/policy/protect";
import { Thread } from "../../src/workspace/thread";
import { useScratch } from "../support/scratch";
import { median } from "./measure";

const NOTHING = { paths: [], commands: [] };

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

test.each([5000, 50_000, 500_000])("snapshots of %i files of 4 kB", async (files) => {
  const scratch = useScratch({ ".gitignore": "dist/\n*.log\n" });
  const body = randomBytes(2000).toString("hex");
  for (let index = 0; index < files; index++) {
    const folder = scratch.path(`packages/p${Math.floor(index / 1000)}/src/m${Math.floor(index / 25)}`);
    if (index % 25 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(`${folder}/file${index}.ts`, `${index}\n${body}`);
  }
  const [memory, delay] = [process.memoryUsage.rss(), monitorEventLoopDelay({ resolution: 1 })];
  let peak = 0;
  const watch = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 20);
  delay.enable();
  const protections = protectionRules({});
  const ground = {
    state: scratch.state,
    session: "s",
    folders: [{ realPath: scratch.workspace, ignoresCase: false }],
    protections,
    quota: 2 ** 33,
    maxFiles: 1e6,
  };
  const thread = new Thread<any>(resolve("dist/snapshot-worker.js"));
  const first = await timed(() => thread.run("start", ground));
  const later = [];
  for (const id of ["a", "b", "c"]) {
    later.push(await timed(() => thread.run("begin", { id, protections })));
    scratch.write("changed.ts", id);
    later.push(
      await timed(async () =>
        expect((await thread.run("end", { own: NOTHING, others: NOTHING, saves: [] })).turn.changes).toHaveLength(1),
      ),
    );
  }
  clearInterval(watch);
  await thread.run("close");
  await thread.stop();
  const next = new Thread<any>(resolve("dist/snapshot-worker.js"));
  const again = await timed(() => next.run("start", ground));
  await next.stop();
  const figures = [first, median(later), again, Math.round(delay.max / 1e6), Math.round((peak - memory) / 2 ** 20)];
  process.stdout.write(
    `| ${files.toLocaleString("en")} | ${figures.join(" | ")} | (files, first ms, later ms, next session ms, longest block ms, MB)\n`,
  );
});
