// The pure code under Windows' own path rules, on any system.
import { expect, test, vi } from "vitest";
import { decide } from "../../src/policy/decide";
import { parseLine } from "../../src/policy/shell/parse";
import { inWorkspace, suggestRules } from "../../src/policy/suggest";
import { shortPath } from "../../src/text/words";
import { action, context } from "../support/gate";

vi.mock("node:path", async (original) => {
  const { win32, posix } = await original<any>();
  return { ...win32, posix, default: win32 };
});

const ROOT = String.raw`C:\Users\A B\project`;

function on(root, profile) {
  const given = context(profile);
  return {
    ...given,
    scope: { ...given.scope, workspace: [{ realPath: root, ignoresCase: true }], state: String.raw`C:\state` },
  };
}

const edit = (realPath) => action({ cwd: ROOT, locations: [{ path: realPath, realPath }] });
const outcome = (verdict) => verdict.reason ?? verdict.decision;

test.each([
  [String.raw`${ROOT}\src\a.ts`, "allowed-by-rule"],
  [String.raw`${ROOT}\SRC\deep\A.TS`, "allowed-by-rule"],
  [String.raw`${ROOT}\src\.ENV`, "ask"],
  [String.raw`${ROOT}\.Git\hooks\pre-commit`, "ask"],
  [String.raw`${ROOT}\Secrets\a`, "denied-by-rule"],
  [String.raw`${ROOT}-other\src\a.ts`, "location-out-of-scope"],
  [String.raw`D:\Users\A B\project\src\a.ts`, "location-out-of-scope"],
  [String.raw`\\server\share\project\src\a.ts`, "location-out-of-scope"],
])("an edit of %s is %s", (path, expected) => {
  const rules = [
    { decision: "allow", path: "src/**" },
    { decision: "deny", path: "secrets" },
  ];
  expect(outcome(decide(edit(path), on(ROOT, { policy: "ask", rules })))).toBe(expected);
});

test.each(["D:\\", "\\\\server\\share\\"])("%s can be the workspace", (root) => {
  expect(outcome(decide(edit(`${root}src\\a.ts`), on(root, { policy: "auto-approve", paths: ["src/**"] })))).toBe(
    "allowed-by-policy",
  );
});

test.each([
  ["npm test", "ask"],
  ["npm run lint", "allowed-by-rule"],
  ["RM.EXE x", "denied-by-rule"],
])("the PowerShell line %s is %s", (command, expected) => {
  const rules = [
    { decision: "allow", command: "npm test" },
    { decision: "allow", command: "npm run lint", exact: true },
  ];
  const guards = command.startsWith("RM") ? [{ decision: "deny", command: "rm" }] : [];
  const run = action({
    kind: "execute",
    cwd: ROOT,
    locations: [],
    command,
    line: { ...parseLine(command), foreign: true },
  });
  expect(outcome(decide(run, on(ROOT, { policy: "ask", rules: [...rules, ...guards] })))).toBe(expected);
});

test("a rule is offered with forward slashes, and a path is shown with its own", () => {
  const path = String.raw`${ROOT}\src\a.ts`;
  const [narrowest] = suggestRules(edit(path), on(ROOT, "ask"));
  expect([inWorkspace(narrowest, ROOT), shortPath(path, ROOT)]).toEqual([
    [{ decision: "allow", kind: "edit", path: "src/a.ts", workspace: ROOT }],
    String.raw`src\a.ts`,
  ]);
});
