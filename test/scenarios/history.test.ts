import { mkdirSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { History } from "../../src/history/query";
import { replay } from "../../src/history/replay";
import { suggestFromHistory } from "../../src/history/suggest";
import { check } from "../../src/session/check";
import { explainDecision } from "../../src/session/explain";
import { replayContexts } from "../../src/session/replay-context";
import { contextOf, workspaceOf } from "../../src/session/setup";
import { parseSettings } from "../../src/settings/validate";
import { CLI, cli, settingsFile, startProgram } from "../support/cli";
import { found, record, writeSegment } from "../support/history";
import { script, useScratch } from "../support/scratch";
import { startSession } from "../support/session";

const setupOf = (profiles, folders = []) => ({
  settings: parseSettings({ profiles }, "the test"),
  folders,
  overrides: [],
  fallbackProfile: "ask",
});

const ACTIONS = [
  { kind: "edit", paths: ["src/a.ts"] },
  { kind: "edit", paths: ["docs/a.md", "alias/a.ts"] },
  { kind: "edit", paths: ["out/x"] },
  { kind: "edit", paths: [] },
  { kind: "edit", paths: ["../second/b.md"] },
  { kind: "read", paths: [".env"] },
  { kind: "delete", paths: ["keys"] },
  { kind: "other", tool: "Lookup", paths: [] },
  { kind: "fetch", url: "https://example.com/?token=hunter2", paths: [] },
  ...[
    "npm test",
    "cat innocent",
    "cat src/a.ts",
    "git log > docs/log.md 2> src/err",
    "echo > $X",
    "grep -r x keys",
    "ls out",
    "rm -r src",
  ].map((command) => ({ kind: "execute", command, paths: [] })),
];

test("replay answers as the gate would have, under any profile, after the disk has moved on", async () => {
  const scratch = useScratch({ "src/a.ts": "", "docs/a.md": "", ".env": "", "keys/id_rsa": "", "../second/b.md": "" });
  scratch.link("out", scratch.outside);
  scratch.link("alias", "src");
  scratch.link("innocent", ".env");
  const folders = [scratch.workspace, scratch.path("../second")];
  const t = startSession({ scratch, folders, profile: "ask", answer: (question) => question.reject() });
  await t.turn(async (agent, actions) => {
    for (const { kind, tool, paths, command, url } of actions)
      await agent.ask({ kind, name: tool, locations: paths.map((path) => ({ path })), rawInput: { command, url } });
  }, ACTIONS);
  const records = scratch.records();
  expect(records).toHaveLength(ACTIONS.length);

  const rule = fc
    .tuple(
      fc.constantFrom("allow", "ask", "deny"),
      fc.constantFrom<any>(
        { path: "src/**" },
        { path: "*.md" },
        { kind: "edit" },
        { command: "npm" },
        { command: "cat" },
        { command: "git log" },
        { tool: "lookup" },
        { host: "example.com" },
      ),
    )
    .map(([decision, fields]) => ({ decision, ...fields }));
  const profile = fc.record(
    {
      policy: fc.constantFrom("ask", "allowlist", "auto-approve", "deny"),
      ceiling: fc.constantFrom("unrestricted", "unrestricted", "reads-and-edits"),
      rules: fc.array(rule, { maxLength: 5 }),
      paths: fc.constant(["docs/**"]),
      writable: fc.constant([scratch.outside]),
    },
    { requiredKeys: ["policy", "rules"] },
  );
  const setups = fc.sample(profile, 150).map((given) => setupOf({ other: given }, folders));
  const then = setups.map((setup) => {
    const context = contextOf("other", "scripted", setup, workspaceOf(setup), scratch.state);
    return ACTIONS.map((facts: any) => check(facts, context).decision);
  });
  rmSync(scratch.workspace, { recursive: true });
  const decisions = { allowed: "allow", asked: "ask", denied: "deny", unknown: "unknown" };
  const now = setups.map((setup) => {
    const contextFor = replayContexts(setup, scratch.state);
    return records.map((each) => decisions[replay(each, "other", contextFor)?.outcome] ?? each.gate.decision);
  });
  expect(now).toEqual(then);
  expect(new Set(now.flat())).toEqual(new Set(["allow", "ask", "deny"]));
});

test("a record that was masked or cut is judged only where the lost part cannot matter, and leaks nothing", async () => {
  const t = startSession({ profile: "ask", answer: (question) => question.allow() });
  await t.turn(async (agent) => {
    await agent.askRun("deploy --token hunter2");
    await agent.askRun(`npm test ${"x ".repeat(3000)}; rm -r .`);
  });
  expect(JSON.stringify(t.records())).not.toContain("hunter2");
  const contextFor = replayContexts(setupOf({}), t.state);
  const under = (profile) => t.records().map((each) => replay(each, profile, contextFor)?.outcome);
  expect([under("auto-approve"), under("read-only")]).toEqual([
    ["unknown", "unknown"],
    ["denied", "denied"],
  ]);
});

test("a decision is explained by its steps, who decided, and what came of it", async () => {
  const config = {
    hello: { agentInfo: { name: "s", version: "1.2" } },
    session: { modes: { currentModeId: "careful", availableModes: [{ id: "careful", name: "Careful" }] } },
  };
  const t = startSession({
    config,
    snapshots: true,
    files: { "a.txt": "old\n" },
    profile: { policy: "ask", ceiling: "reads-and-edits" },
    answer: (question) => setTimeout(() => question.allow(), 100),
  });
  await t.turn(async (agent) => {
    await agent.askEdit("a.txt", "new\n", { toolCallId: "e" });
    agent.require("node:fs").writeFileSync(agent.path("a.txt"), "new\n");
    agent.update({ sessionUpdate: "tool_call_update", toolCallId: "e", status: "completed" });
    await agent.askRun("make");
    await agent.askEdit("../outside/b.txt");
  });
  await t.session.close();
  const [edit, run, outside] = t.records().map((each) => explainDecision(each, t.state));
  expect([edit, run, outside].map(({ steps }) => steps.map(({ result }) => result).join())).toEqual([
    "passed,passed,asks,passed",
    "failed,not reached,not reached,not reached",
    "passed,failed,not reached,not reached",
  ]);
  expect(Object.fromEntries(edit.facts.map(({ label, value }) => [label, value]))).toEqual({
    "Decided by": expect.stringMatching(/^You, after \d+\.\d s$/),
    Agent: "scripted 1.2",
    Mode: "careful",
    Profile: "test, with the policy ask",
    Sandbox: "off",
    Afterwards: "The tool call completed.",
  });
  expect(t.records()[0].waitedMs).toBeGreaterThan(90);
  expect([edit.files, run.files]).toMatchObject([[{ path: t.path("a.txt"), cause: "approved" }], []]);
});

async function suggestionsAfter(commands, rejected = [], files = []) {
  const isRejected = ({ action }) =>
    rejected.some((text) => action.command === text || action.locations[0]?.path.endsWith(text));
  const t = startSession({
    profile: "ask",
    answer: (question) => (isRejected(question) ? question.reject() : question.allow()),
  });
  await t.turn(
    async (agent, [lines, names]) => {
      for (const line of lines) await agent.askRun(line);
      for (const name of names) await agent.askEdit(name);
    },
    [commands, files],
  );
  const suggestions = suggestFromHistory(new History(t.state), undefined, replayContexts(setupOf({}), t.state));
  for (const { rules } of suggestions) for (const rule of rules) expect(rule.workspace).toBe(t.workspace);
  return suggestions.map(
    ({ rules, spared }) =>
      `${spared}: ${rules.map(({ command, path, exact }) => `${command ?? path}${exact ? "!" : ""}`).join(" + ")}`,
  );
}

const thrice = (text) => [text, text, text];

test.each<[string, string[], string[], string[], string[]]>([
  ["the same command", [...thrice("npm test"), "npm test", "make", "make"], [], [], ["4: npm test!"]],
  ["a subcommand with several arguments", ["npm test a", "npm test b", "npm test c"], [], [], ["3: npm test"]],
  [
    "a subcommand that was rejected once",
    [...thrice("npm test"), "npm test a", "npm test b", "npm test c", "npm test -u"],
    ["npm test -u"],
    [],
    ["3: npm test!"],
  ],
  ["a rejection that was masked", ["make a", "make b", "make c", "make --token x1"], ["make --token x1"], [], []],
  [
    "two rules that together cover a rejection",
    [...thrice("make a"), "make a", ...thrice("make b"), "make a && make b"],
    ["make a && make b"],
    [],
    ["4: make a!"],
  ],
  ["a destructive program", ["rm a", "rm b", "rm c"], [], [], []],
  [
    "files",
    [],
    ["lib/d.ts"],
    ["src/a.ts", "src/b.ts", "src/c.ts", "src/deep/e.ts", "lib/a.ts", "lib/b.ts", "lib/c.ts", "lib/d.ts"],
    ["4: src/**"],
  ],
  ["a protected file", [], [], thrice(".env"), []],
])("suggestions for %s", async (_, commands, rejected, files, expected) => {
  expect(await suggestionsAfter(commands, rejected, files)).toEqual(expected);
});

test("every request that was answered is on record after a kill, with several runs at once", async () => {
  const scratch = useScratch();
  const settings = settingsFile(scratch, {
    agents: { a: scratch.agent() },
    profiles: { "auto-approve": { sandbox: "off" } },
  });
  const onAndOn = async (agent, run) => {
    for (let index = 0; index < 1e6; index++)
      await agent.ask({ toolCallId: `${index}`, title: `${run} ${index}`, kind: "think" }, [
        { optionId: `${run} ${index}`, name: "Yes", kind: "allow_once" },
      ]);
  };
  const runs = [0, 1, 2].map((run) =>
    startProgram(scratch, process.execPath, [
      CLI,
      "run",
      "--agent",
      "a",
      "--profile",
      "auto-approve",
      "--settings",
      settings,
      script(onAndOn, run),
    ]),
  );
  for (const { output } of runs) await expect.poll(() => output.stdout.length).toBeGreaterThan(10_000);
  for (const { child } of runs) child.kill("SIGKILL");
  await Promise.all(runs.map(({ done }) => done));
  const answered = scratch.received().flatMap(({ result }) => result?.outcome?.optionId ?? []);
  const recorded = new Set(found(scratch.state).records.map(({ title }) => title));
  expect(answered.length).toBeGreaterThan(300);
  expect(answered.filter((title) => !recorded.has(title))).toEqual([]);
});

function withHistory() {
  const scratch = useScratch();
  const here = { workspace: scratch.workspace, cwd: scratch.workspace };
  const run = { ...here, kind: "execute", command: "npm test" };
  const place = [{ path: "a.ts", realPath: scratch.path("a.ts"), inScope: true }];
  writeSegment(scratch.state, "a", [
    record(1, run),
    record(2, run),
    record(3, { ...run, session: "other-1", agent: "b" }),
  ]);
  writeSegment(scratch.state, "b", [
    record(86_400, { ...here, locations: place, outcome: "denied", reason: "rejected-by-user" }),
    record(86_401, { source: "disk", outcome: "unapproved", reason: "changed-without-approval", gate: undefined }),
  ]);
  const history = (...args) => cli(scratch, ["history", ...args], { TZ: "UTC" });
  return {
    ...scratch,
    history,
    ids: async (...args) => (await history("--json", ...args)).json("decision").map(({ id }) => Number(id)),
  };
}

test.each([
  ["--outcome denied --outcome unapproved", [86_401, 86_400]],
  ["--kind execute --agent a", [2, 1]],
  ["--source disk", [86_401]],
  ["--session oth", [3]],
  ["--since 2026-01-02", [86_401, 86_400]],
  ["--since 2026-01-01T00:00:02 --until 2026-01-02", [3, 2]],
  ["--since 1h", []],
  ["--file a.ts", [86_400]],
  ["--cwd . --limit 2", [86_400, 3]],
  ["--search NPM --all", [3, 2, 1]],
])("gatehouse history %s", async (flags, ids) => {
  expect(await withHistory().ids(...flags.split(" "))).toEqual(ids);
});

test.each([
  ["--since 2026-02-30", "--since takes a time"],
  ["--until soon", "--until takes a time"],
  ["--kind nothing", "Allowed choices are read"],
  ["--replay missing", 'There is no profile "missing"'],
  ["--replay ask --count", "cannot be used with"],
  ["--clear --yes --outcome denied", "takes no filter"],
  ["--clear", "Nothing was deleted"],
])("gatehouse history %s is refused, and nothing is lost", async (flags, message) => {
  const { history, records } = withHistory();
  expect(await history(...flags.split(" "))).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(records()).toHaveLength(5);
});

test("the CLI replays under an edited profile and the workspace's restriction, suggests, counts, exports and clears", async () => {
  const t = withHistory();
  const settings = settingsFile(t, {
    profiles: { ask: { rules: [{ decision: "allow", command: "npm test", agent: "a" }] } },
  });
  const replayed = await t.history("--replay", "ask", "--settings", settings);
  expect(
    replayed.stdout.match(/→ Would be allowed.*\[allowed-by-rule\]\n.*Rule: allow command "npm test"/g),
  ).toHaveLength(2);
  expect(replayed.stderr).toContain("Of 4 decisions, 2 would be allowed.");
  expect((await t.history("--suggest", "--json")).json("suggestion")).toMatchObject([
    { spared: 3, rules: [{ command: "npm test" }] },
  ]);
  expect((await t.history("--explain", "--file", "a.ts")).stdout).toContain("3. policy, asks");

  mkdirSync(t.path(".vscode"));
  t.write(".vscode/settings.json", '{ "gatehouse.restrict": { "ceiling": "edits" } }');
  const restricted = (await t.history("--replay", "auto-approve", "--json")).json("decision");
  expect(restricted.map(({ replay: now }) => now.reason)).toEqual(["allowed-by-policy", ...thrice("above-ceiling")]);

  expect((await t.history("--count", "--json", "--agent", "a")).json("counts")).toMatchObject([
    { total: 4, outcome: { allowed: 2, denied: 1, unapproved: 1 }, agent: { a: 4, b: 1 } },
  ]);
  expect((await t.history("--csv", "--kind", "execute")).stdout.split("\r\n")).toHaveLength(5);
  expect((await t.history("--clear", "--yes")).code).toBe(0);
  expect(t.records()).toEqual([]);
});
