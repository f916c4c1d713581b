import { readdirSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { History } from "../../src/history/query";
import { tally } from "../../src/history/tally";
import { useScratch } from "../support/scratch";
import { startSession } from "../support/session";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

async function fiveHundredRequests(agent, session) {
  for (let index = 0; index < 125; index++) {
    await agent.read("a.txt");
    await agent.askEdit(`${session}/${index}.txt`);
    await agent.askRun(`cat ${session}-${index}`);
    await (index % 25 ? agent.askRun(`make ${index}`) : agent.write("a.txt", `${session} ${index}`));
  }
}

async function usage() {
  // A closed agent's pipes are kept for a moment, for its last words.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  collect();
  const { heapUsed, external } = process.memoryUsage();
  const descriptors = process.platform === "win32" ? 0 : readdirSync("/dev/fd").length;
  return { megabytes: (heapUsed + external) / 2 ** 20, descriptors, handles: process.getActiveResourcesInfo().length };
}

test("100,000 requests in 200 sessions are all recorded, and leave memory and handles flat", async () => {
  const scratch = useScratch({ "a.txt": "" });
  const run = async (from, to) => {
    for (let number = from; number < to; number++) {
      const s = startSession({
        scratch,
        profile: "auto-edit",
        config: { quiet: true },
        snapshots: true,
        closedByTest: true,
        answer: (question) => question.reject(),
      });
      await s.turn(fiveHundredRequests, number);
      await s.session.close();
    }
    return usage();
  };
  const [warm, after] = [await run(0, 30), await run(30, 200)];
  expect(after.megabytes - warm.megabytes).toBeLessThan(5);
  expect(after.descriptors).toBeLessThanOrEqual(warm.descriptors);
  expect(after.handles).toBeLessThanOrEqual(warm.handles);
  const search = new History(scratch.state).search({});
  expect([tally([...search.hits()], {}).total, search.damaged]).toEqual([100_000, 0]);
}, 600_000);
