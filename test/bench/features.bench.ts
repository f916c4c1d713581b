import { expect, test } from "vitest";
import { CLI, cli, settingsFile, startProgram } from "../support/cli";
import { script, useScratch } from "../support/scratch";
import { median, table } from "./measure";

async function timed(start) {
  const began = performance.now();
  const { code, stderr } = await start();
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return performance.now() - began;
}

const rulesOf = (length) =>
  Array.from({ length }, (_, index) => ({
    decision: index % 4 ? "allow" : "deny",
    ...(index % 2 ? { command: `tool${index} run` } : { path: `dir${index}/**` }),
  }));

test("gatehouse check beside a bare Node", async () => {
  const scratch = useScratch({ "empty.js": "" });
  const check = [CLI, "check", "--profile", "ask", "--command", "git status | head"];
  const withRules = (count) => [
    ...check,
    "--settings",
    scratch.write(`../${count}.json`, JSON.stringify({ "gatehouse.profiles": { ask: { rules: rulesOf(count) } } })),
  ];
  const programs = {
    "A bare Node": ["empty.js"],
    "With no settings": check,
    "With 100 rules": withRules(100),
    "With 1,000 rules": withRules(1000),
  };
  const times = Object.values(programs).map(() => []);
  for (let round = 0; round < 21; round++)
    for (const [index, args] of Object.values(programs).entries())
      times[index].push(await timed(() => startProgram(scratch, process.execPath, args).done));
  table(
    ["`gatehouse check`", "ms", "Ratio"],
    Object.keys(programs).map((name, index) => [
      name,
      median(times[index]),
      (median(times[index]) / median(times[0])).toFixed(1),
    ]),
  );
});

/** Each runs in the agent, with a size. */
const TURNS = {
  "Requests at once": [
    500,
    (agent, size) =>
      Promise.all(Array.from({ length: size }, (_, index) => agent.askEdit(`${index}.txt`))).then(() => {}),
  ],
  "Approved edits, each written": [
    500,
    async (agent, size) => {
      for (let index = 0; index < size; index++)
        await agent.askEdit(`${index}.txt`, "new\n", { toolCallId: `${index}` });
      for (let index = size - 1; index >= 0; index--) await agent.write(`${index}.txt`, "new\n");
    },
  ],
  "Lines in one rewritten file": [
    10_000,
    async (agent, size) => {
      const text = (step) => Array.from({ length: size }, (_, index) => `line ${index % 50 ? index : step}\n`).join("");
      await agent.write("big.txt", text("a"));
      await agent.ask({
        kind: "edit",
        content: [{ type: "diff", path: agent.path("big.txt"), oldText: text("a"), newText: text("b") }],
      });
      await agent.write("big.txt", text("b"));
    },
  ],
  "Arguments of one command": [
    200,
    (agent, size) => agent.askRun(`git add ${Array.from({ length: size }, (_, index) => `src/${index}.ts`).join(" ")}`),
  ],
  "Lent commands": [
    5,
    async (agent, size) => {
      for (let index = 0; index < size; index++) await agent.run({ command: "true" });
    },
  ],
  "Lines of a lent command's output": [500_000, (agent, size) => agent.run({ command: `seq ${size}` }).then(() => {})],
  "Chunks of text": [
    20_000,
    (agent, size) => {
      for (let index = 0; index < size; index++) agent.say("word ");
    },
  ],
};

test("whole runs of the CLI, each on a small and a tenfold input", async () => {
  const rows = [];
  for (const [name, [size, turn]] of Object.entries<any>(TURNS)) {
    const [runs, undos] = [
      [[], []],
      [[], []],
    ];
    for (let round = 0; round < 6; round++) {
      const scratch = useScratch();
      const settings = settingsFile(scratch, {
        agents: { a: scratch.agent({ quiet: true }) },
        profiles: { "auto-approve": { terminal: { enabled: true } } },
      });
      const args = [
        "run",
        "--agent",
        "a",
        "--profile",
        "auto-approve",
        "--settings",
        settings,
        script(turn, size * (round % 2 ? 10 : 1)),
      ];
      runs[round % 2].push(await timed(() => cli(scratch, args)));
      if (name.includes("edits")) undos[round % 2].push(await timed(() => cli(scratch, ["undo"])));
    }
    rows.push([name, size, ...runs.map(median)]);
    if (undos[0].length > 0) rows.push(["Files undone", size, ...undos.map(median)]);
  }
  table(["Input", "Small", "ms", "Tenfold, ms"], rows);
});
