import { expect, test } from "vitest";
import { CLI, settingsFile, startProgram } from "../support/cli";
import { script, useScratch } from "../support/scratch";
import { buildBaseline, report, roundTrips } from "./measure";

test("the CLI beside the baseline", async () => {
  const scratch = useScratch();
  const baseline = scratch.path("../baseline.js");
  await buildBaseline(baseline);
  const settings = settingsFile(scratch, { agents: { scripted: scratch.agent({ quiet: true }) } });
  const env = { BASELINE: JSON.stringify({ agent: scratch.agent({ quiet: true }), cwd: scratch.workspace }) };
  const clients = [
    [CLI, "run", "--agent", "scripted", "--profile", "auto-approve", "--settings", settings],
    ["-e", `require(${JSON.stringify(baseline)}).run(process.argv[1])`],
  ];
  const timed = async (args, fn) => {
    const start = performance.now();
    const { code } = await startProgram(scratch, process.execPath, [...args, script(fn)], env).done;
    expect(code).toBe(0);
    return performance.now() - start;
  };
  const runs = [[], []];
  for (let round = 0; round < 5; round++) {
    for (const [index, args] of clients.entries()) {
      const empty = await timed(args, () => {});
      await timed(args, roundTrips);
      runs[index].push({ "A whole run with an empty turn": empty, ...scratch.returned().at(-1) });
    }
  }
  report("CLI", runs[0], runs[1]);
});
