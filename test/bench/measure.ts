import { build } from "esbuild";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const buildBaseline = (outfile) =>
  build({
    entryPoints: ["test/bench/baseline.ts"],
    outfile,
    bundle: true,
    minify: true,
    platform: "node",
    external: ["vscode"],
  });

/** Runs in the agent: the median round trip of each kind of call, in milliseconds. */
export async function roundTrips(agent) {
  const fs = agent.require("node:fs");
  const time = async (rounds, call) => {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      const start = performance.now();
      const reply = await call(round);
      times.push(performance.now() - start);
      if (reply.code || reply === "no") throw new Error(`Refused: ${JSON.stringify(reply)}`);
    }
    return times.sort((a, b) => a - b)[rounds >> 1];
  };
  const text = (bytes, round = 0) => `${round}\n${"const value = compute(1234567);\n".repeat(bytes / 32)}`;
  for (const bytes of [1024, 2 ** 20]) fs.writeFileSync(agent.path(`${bytes}.ts`), text(bytes));
  const edit = () => agent.ask({ kind: "edit", locations: [{ path: agent.path("1024.ts") }] });
  return {
    "Automatic permission": await time(3000, edit),
    "Automatic permission for a command": await time(3000, () => agent.askRun("git diff --stat 1024.ts | head -5")),
    "Lent read, 1 kB": await time(3000, () => agent.read("1024.ts")),
    "Lent write, 1 kB": await time(1000, (round) => agent.write("1024.ts", text(1024, round))),
    "Automatic permission, after all those": await time(3000, edit),
    "Lent read, 1 MB": await time(40, () => agent.read("1048576.ts")),
    "Lent write, 1 MB": await time(40, (round) => agent.write("1048576.ts", text(2 ** 20, round))),
  };
}

/** Prints the medians over several runs of each. */
export function report(title, gatehouse, baseline) {
  const figure = (runs, name) => median(runs.map((run) => run[name]));
  const rows = Object.keys(gatehouse[0]).map((name) => {
    const [ours, base] = [figure(gatehouse, name), figure(baseline, name)];
    return [name, ours, base, (ours / base).toFixed(1)];
  });
  table([title, "Gatehouse, ms", "Baseline, ms", "Ratio"], rows);
}

export function table(header, rows) {
  const cell = (value) =>
    typeof value === "number" ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : value;
  const lines = [header, ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`);
  process.stdout.write(`\n${lines.toSpliced(1, 0, `|${"---|".repeat(header.length)}`).join("\n")}\n`);
}
