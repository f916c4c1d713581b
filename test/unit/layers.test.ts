import { cpSync } from "node:fs";
import { resolve } from "node:path";
import spawn from "cross-spawn";
import { expect, test } from "vitest";
import { useScratch } from "../support/scratch";

function lint(files) {
  const scratch = useScratch(files);
  cpSync(".oxlintrc.json", scratch.path(".oxlintrc.json"));
  const { status, stdout } = spawn.sync(resolve("node_modules/.bin/oxlint"), ["src"], { cwd: scratch.workspace });
  return { status, output: stdout.toString() };
}

test.each([
  ["policy", "node:fs"],
  ["policy", "../workspace/real-path"],
  ["session", "vscode"],
  ["session", "@agentclientprotocol/sdk"],
  ["workspace", "../session/gate"],
  ["cli", "../editor/chat"],
  ["editor", "../acp/connection"],
  ["webview/chat", "../../session/session"],
  ["webview", "node:path"],
  ["webview", "../history/query"],
])("the lint fails %s for importing %s", (layer, module) => {
  const { status, output } = lint({
    [`src/${layer}/planted.ts`]: `import { a } from "${module}";\nexport const b = a;\n`,
  });
  expect([status, output]).toEqual([1, expect.stringContaining("no-restricted-imports")]);
});

test("the lint fails a cycle, and passes an import in the right direction", () => {
  const importing = (module, name, other) =>
    `import { ${other} } from "${module}";\nexport const ${name} = [${other}];\n`;
  expect(
    lint({ "src/policy/a.ts": importing("./b", "a", "b"), "src/policy/b.ts": importing("./a", "b", "a") }).output,
  ).toContain("no-cycle");
  expect(lint({ "src/session/a.ts": importing("../policy/b", "a", "b") }).status).toBe(0);
});
