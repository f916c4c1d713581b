import { expect, test } from "vitest";
import { CLI, cli, settingsFile, startProgram } from "../support/cli";
import { isAlive, script, useScratch } from "../support/scratch";

function runArgs(scratch, fn, ...flags) {
  const settings = settingsFile(scratch, {
    agents: { mine: scratch.agent() },
    profiles: { auto: { policy: "auto-approve" }, bare: { sandbox: "off" } },
  });
  return ["run", "--agent", "mine", "--settings", settings, ...flags, script(fn)];
}

const editTwo = async (agent) => [await agent.askEdit("src/a.ts"), await agent.askEdit("docs/a.md")];

test("the demo makes its edit inside, and is refused outside", async () => {
  const scratch = useScratch();
  const { code, stdout } = await cli(scratch, ["run", "--agent", "demo", "--profile", "auto-approve", "hello"]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/scripted demo[^]*allowed {2}write_file[^]*denied[^]*out of scope/),
  ]);
  expect([scratch.exists("gatehouse-demo.md"), scratch.exists("../gatehouse-demo-outside.txt")]).toEqual([true, false]);
});

test("the default profile denies, and denials still exit 0", async () => {
  const scratch = useScratch();
  const { code, json } = await cli(scratch, runArgs(scratch, editTwo, "--json"));
  expect(json("decision")).toEqual(scratch.records().map((record) => ({ type: "decision", ...record })));
  expect([code, scratch.reasons(), json("end")]).toEqual([
    0,
    ["denied-by-policy", "denied-by-policy"],
    [{ type: "end", stopReason: "end_turn" }],
  ]);
});

test.each([
  [
    ["--path", "docs/**"],
    ["no", "yes"],
  ],
  [
    ["--path", "docs/**", "--path", "src/**"],
    ["yes", "yes"],
  ],
  [
    ["--ceiling", "reads"],
    ["no", "no"],
  ],
  [
    ["--ceiling", "read,edit"],
    ["yes", "yes"],
  ],
  [
    ["--ceiling", "reads", "--ceiling", "unrestricted"],
    ["no", "no"],
  ],
])("%j narrows the profile", async (flags, answers) => {
  const scratch = useScratch();
  await cli(scratch, runArgs(scratch, editTwo, "--profile", "auto", ...flags));
  expect(scratch.returned()).toEqual([answers]);
});

test("a workspace's settings narrow, and cannot loosen", async () => {
  const workspaceSettings = { "gatehouse.restrict": { paths: ["docs/**"] }, "gatehouse.defaultProfile": "auto" };
  const scratch = useScratch({ ".vscode/settings.json": JSON.stringify(workspaceSettings) });
  await cli(scratch, runArgs(scratch, editTwo));
  await cli(scratch, runArgs(scratch, editTwo, "--profile", "auto"));
  expect(scratch.returned()).toEqual([
    ["no", "no"],
    ["no", "yes"],
  ]);
});

test.each([
  [["--profile", "ask"], "no terminal"],
  [["--profile", "nope"], 'no profile "nope"'],
  [["--agent", "nope"], 'no agent "nope"'],
  [["--ceiling", "everything"], "ceiling"],
  [["--cwd", "missing"], "is missing"],
  [["--settings", "missing.json"], "missing.json"],
  [["--frobnicate"], "unknown option"],
])("%j exits 2 and starts nothing", async (flags, cause) => {
  const scratch = useScratch();
  const { code, stderr } = await cli(scratch, runArgs(scratch, editTwo, ...flags));
  expect([code, stderr, scratch.received()]).toEqual([2, expect.stringContaining(cause), []]);
});

test("broken workspace settings stop the start", async () => {
  const scratch = useScratch({ ".vscode/settings.json": '{ "gatehouse.restrict": { "ceiling": "read" } }' });
  const { code, stderr } = await cli(scratch, runArgs(scratch, editTwo, "--profile", "auto"));
  expect([code, stderr]).toEqual([2, expect.stringContaining("gatehouse.restrict.ceiling")]);
});

test("an agent that dies exits 1", async () => {
  const scratch = useScratch();
  const { code, stderr } = await cli(
    scratch,
    runArgs(scratch, () => process.exit(9)),
  );
  expect([code, stderr]).toEqual([1, expect.stringContaining("exited with code 9")]);
});

test.skipIf(process.platform === "win32")("Ctrl-C cancels the turn, ends the agent and exits 130", async () => {
  const scratch = useScratch();
  const wait = (agent) => {
    agent.say(`${process.pid}\n`);
    return agent.cancelled();
  };
  const { child, output, done } = startProgram(scratch, process.execPath, [
    CLI,
    ...runArgs(scratch, wait, "--profile", "bare"),
  ]);
  await expect.poll(() => output.stdout).toMatch(/\d+\n/);
  child.kill("SIGINT");
  expect((await done).code).toBe(130);
  expect([scratch.received().at(-1).method, isAlive(Number.parseInt(output.stdout))]).toEqual([
    "session/cancel",
    false,
  ]);
});

test.each([[[]], [["--json"]]])("an agent's escape sequences do not reach the terminal (%j)", async (flags) => {
  const scratch = useScratch();
  const attack = (agent) => {
    agent.say("\x1b[2J\x9b");
    return agent.askRun("ls\x1b]0;x\x07\u202e");
  };
  const printed =
    (await cli(scratch, runArgs(scratch, attack, ...flags))).stdout +
    (await cli(scratch, ["history", ...flags])).stdout;
  expect(printed).toContain("[2J");
  expect(printed.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

test.runIf(process.platform === "linux")(
  "on a terminal, ask prompts, and what was typed ahead answers nothing",
  async () => {
    const scratch = useScratch();
    const slowly = async (agent) => {
      agent.say("thinking\n");
      await agent.sleep(500);
      return Promise.all([agent.askRun("touch one"), agent.askEdit("two", "the new line\n")]);
    };
    const line = [process.execPath, CLI, ...runArgs(scratch, slowly, "--profile", "ask")]
      .map((word) => `'${word}'`)
      .join(" ");
    const { child, output, done } = startProgram(scratch, "script", ["-qec", line, "/dev/null"]);
    const typeAfter = async (text, keys) => {
      await expect.poll(() => output.stdout).toContain(text);
      child.stdin.write(keys);
    };
    await typeAfter("thinking", "y\n");
    await typeAfter("Command: touch one", "\nn\n");
    await typeAfter("File: two (new file, +1)", "r\n");
    await typeAfter("+the new line", "y\n");
    expect([(await done).code, scratch.returned()]).toEqual([0, [["no", "yes"]]]);
  },
);

test("history lists earlier runs newest first, and filters", async () => {
  const scratch = useScratch();
  await cli(scratch, runArgs(scratch, editTwo, "--profile", "auto", "--path", "docs/**"));
  await cli(
    scratch,
    runArgs(scratch, (agent) => agent.askRun("make"), "--cwd", scratch.outside),
  );
  const reasons = async (...flags) =>
    (await cli(scratch, ["history", "--json", ...flags])).json("decision").map(({ reason }) => reason);
  expect(await reasons()).toEqual(["denied-by-policy", "allowed-by-policy", "location-out-of-scope"]);
  expect(await reasons("--limit", "1")).toEqual(["denied-by-policy"]);
  expect(await reasons("--outcome", "denied", "--cwd", ".")).toEqual(["location-out-of-scope"]);
  expect(await reasons("--search", "A.MD")).toEqual(["allowed-by-policy"]);
  expect((await cli(scratch, ["history"])).stdout).toMatch(
    /denied {2}shell \(execute\) {2}make\n.*denies everything.*\n.*Reject \(selected\)/,
  );
  expect((await cli(scratch, ["history", "--limit", "x"])).code).toBe(2);
});
