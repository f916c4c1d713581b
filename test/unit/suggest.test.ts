import { afterAll, expect, test } from "vitest";
import { describeRule } from "../../src/policy/rule";
import { suggestRules } from "../../src/policy/suggest";
import { file, gateFor } from "../support/check";
import { createScratch } from "../support/scratch";

const scratch = createScratch();
afterAll(scratch.remove);

const gate = gateFor(scratch, "ask");
const suggest = (given) => suggestRules(gate.action(given), gate.context);

test.each([
  ["npm test", ['exactly "npm test"', 'command "npm test"']],
  ["npm run build -- --watch", ['exactly "npm run build -- --watch"', 'command "npm run build"']],
  ["pytest -q", ['exactly "pytest -q"', 'command "pytest"']],
  ["git status && rm -r ./tmp", ['exactly "rm -r ./tmp"']],
  ["git push origin", ['exactly "git push origin"']],
  ["git -c a=b commit", ['exactly "git -c a=b commit"']],
  ["python3.12 manage", ['exactly "python3.12 manage"']],
  ["bash build", ['exactly "bash build"']],
  ["env make", ['exactly "env make"']],
  ["npm exec cowsay", ['exactly "npm exec cowsay"']],
  ["git log > log.txt", ['edit path "log.txt"']],
  ["make $TARGET", []],
  ["cat ../outside/a", []],
  [{ kind: "execute", tool: "bash" }, []],
  [{ kind: "other", tool: "developer__shell" }, []],
  [{ ...file("edit", "src/a.ts"), tool: "Write" }, ['edit path "src/a.ts"', 'edit path "src/**"', 'edit tool "Write"']],
  [file("edit", "a.ts", "b/c.ts"), ['edit path "{a.ts,b/c.ts}"', 'edit path "{*,b/**}"']],
  [{ ...file("edit", ".env"), tool: "Write" }, []],
  [{ kind: "fetch", url: "https://example.com/a" }, ['fetch host "example.com"']],
])("%j is offered %j", (given, offered) => {
  expect(suggest(given).map(({ rules }) => rules.map(describeRule).join("; "))).toEqual(
    offered.map((rule) => `allow ${rule}`),
  );
});

test.each([
  ["git status && rm -r ./tmp", "rm -r ./src"],
  ["rm 'a b'", "rm a b"],
  [file("edit", "app/[id]/page.ts"), file("edit", "app/i/page.ts")],
  [file("edit", "a{b,c}.ts"), file("edit", "ab.ts")],
  [file("edit", "*.ts"), file("edit", "a.ts")],
  [file("edit", "!a.ts"), file("edit", "b.ts")],
])("once the narrowest rule for %j is saved, it passes and %j is still asked", (given, other) => {
  const saved = gateFor(scratch, { rules: suggest(given)[0].rules }, { name: "ask" });
  expect([saved.decision(given), saved.decision(other)]).toEqual(["allow", "ask"]);
});
