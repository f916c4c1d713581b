import { homedir } from "node:os";
import { expect, test } from "vitest";
import { allow, deny } from "../support/check";
import { cli, settingsFile } from "../support/cli";
import { useScratch } from "../support/scratch";
import { startSession } from "../support/session";

test("a new rule answers the requests that are waiting, and the records name it", async () => {
  const s = startSession();
  const turn = s.turn((agent) =>
    Promise.all(["npm test", "npm test -- -u", "rm a", "make"].map((line) => agent.askRun(line))),
  );
  await s.question(3);
  s.session.reconfigure(s.setup({ policy: "ask", rules: [allow("npm test"), deny("rm")] }));
  expect(s.questions.map(({ open }) => open)).toEqual([false, false, false, true]);
  s.questions[3].reject();
  expect(await turn).toEqual(["yes", "yes", "no", "no"]);
  expect(s.records().find(({ command }) => command === "npm test")).toMatchObject({
    reason: "allowed-by-rule",
    selectedOptionId: "yes",
    rule: { decision: "allow", command: "npm test", origin: "gatehouse.profiles.test.rules[0]" },
  });
});

test("a new rule does not approve an edit whose file changed while it waited", async () => {
  const s = startSession({ files: { "a.txt": "one\n" } });
  const turn = s.turn((agent) => agent.askEdit("a.txt"));
  await s.question();
  s.write("a.txt", "mine\n");
  s.session.reconfigure(s.setup({ policy: "auto-approve" }));
  expect([await turn, s.reasons()]).toEqual(["no", ["changed-while-asking"]]);
});

test("a lent read of a secret is asked, once, and with no person it is refused", async () => {
  const files = { ".env": "KEY=1\n" };
  const s = startSession({ files, profile: "ask", answer: (question) => question.allow() });
  await s.turn(async (agent) => [
    await agent.ask({ kind: "read", locations: [{ path: agent.path(".env") }] }),
    await agent.read(".env"),
    await agent.read(".env"),
  ]);
  expect(s.reasons()).toEqual(["allowed-by-user", "covered-by-approval", "allowed-by-user"]);
  expect(s.questions[0].summary.facts).toContainEqual({
    label: "Asked because",
    value: expect.stringContaining("protected files"),
  });

  const unattended = startSession({ files, profile: "auto-approve", unattended: true });
  expect(JSON.stringify(await unattended.turn((agent) => agent.read(".env")))).not.toContain("KEY");
  expect(unattended.records()).toMatchObject([
    { reason: "no-one-to-ask", rule: { path: "**/.env", origin: "protected files" } },
  ]);
});

test("a refusal for scope offers its folder, but never the home or the workspace's parent", async () => {
  const s = startSession();
  await s.turn(async (agent, home) => {
    await agent.read("../outside/a");
    for (const path of ["../outside/b/c", "../d", `${home}/.bashrc`]) await agent.askEdit(path);
  }, homedir());
  expect(s.entries("tool").map(({ decisions }) => decisions[0].grant)).toEqual([
    { key: "readable", value: s.outside },
    { key: "writable", value: s.path("../outside/b") },
    undefined,
    undefined,
  ]);
});

test("gatehouse check gives the verdict, each step and the rule, and runs and records nothing", async () => {
  const scratch = useScratch();
  const settings = settingsFile(scratch, {
    profiles: { ask: { rules: [allow("touch"), deny("rm", { why: "Use the trash." })] } },
  });
  const check = (...flags) => cli(scratch, ["check", "--profile", "ask", "--settings", settings, ...flags]);
  expect((await check("--command", "touch a", "--json")).json("check")).toMatchObject([
    { decision: "allow", reason: "allowed-by-rule", rule: { command: "touch" } },
  ]);
  expect(await check("--command", "ls && rm a")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^deny.*\n.*ceiling, passed.*\n.*location, passed.*\n.*policy, failed.*rules\[1\]: Use the trash.\n.*option, not reached/,
    ),
  });
  expect((await check("--command", "ls && make all")).stdout).toContain("no allow rule covers make all");
  expect((await check("--kind", "edit", "--location", "../x")).stdout).toMatch(/location, failed: .*x is out of scope/);
  expect((await check("--kind", "write")).code).toBe(2);
  expect([scratch.exists("a"), scratch.records()]).toEqual([false, []]);
});
