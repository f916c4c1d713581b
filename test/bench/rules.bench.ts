import { expect, test } from "vitest";
import { decide } from "../../src/policy/decide";
import { file, gateFor } from "../support/check";
import { useScratch } from "../support/scratch";
import { median } from "./measure";

function rules(count) {
  return Array.from({ length: count }, (_, index) => {
    const decision = ["allow", "allow", "ask", "deny"][index % 4];
    const forms = [
      { command: `npm run task${index}` },
      { command: `tool${index} sub` },
      { path: `src/area${index}/**/*.ts` },
      { host: `h${index}.test` },
      { tool: `mcp_${index}` },
    ];
    return { decision, ...forms[index % 5] };
  });
}

function time(act) {
  const times = Array.from({ length: 3000 }, () => {
    const start = performance.now();
    act();
    return performance.now() - start;
  });
  return median(times).toPrecision(2);
}

test("a decision under many rules", () => {
  const scratch = useScratch({ "src/area12/deep/a.ts": "" });
  const gates = [1000, 10_000].map((count) => gateFor(scratch, { rules: rules(count) }, { name: "ask" }));
  const actions = {
    "An edit": file("edit", "src/area12/deep/a.ts"),
    "A line of three commands": "cd src && npm run task980 -- area12/deep/a.ts 2>&1 | tail -20",
  };
  const rows = Object.entries(actions).map(([name, given]) => {
    const action = gates[0].action(given);
    expect(decide(action, gates[0].context).decision).toBe("allow");
    const figures = [
      ...gates.map(({ context }) => time(() => decide(action, context))),
      time(() => gates[0].action(given)),
    ];
    return `| ${name} | ${figures.join(" | ")} |`;
  });
  process.stdout.write(
    `\n| Decision | 1,000 rules, ms | 10,000 rules, ms | Parsing and real paths, ms |\n|---|---|---|---|\n${rows.join("\n")}\n`,
  );
});
