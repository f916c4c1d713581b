import { chmodSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CLI, cli, settingsFile, startProgram } from "../support/cli";
import { PROBED, SCRIPTED_AGENT, script, TERMINAL_LOGIN, useScratch } from "../support/scratch";
import { startSession } from "../support/session";

const hello = script((agent) => agent.say("hello"));
const MODES = { currentModeId: "careful", availableModes: ["auto", "careful", "plan"].map((id) => ({ id, name: id })) };
const ALLOW_ALL = { id: "allow_all", name: "Allow all", type: "select", currentValue: "on", options: [] };
const methods = (s) => s.received().flatMap(({ method }) => method ?? []);

describe("the probe", () => {
  function start(always, version = "1.0.0", scratch = useScratch(), more = {}) {
    const agent = { ...scratch.agent({ always }), asks: undefined, ...more };
    // The version is outside the launch configuration, as a real one is.
    agent.env.AGENT_VERSION_FILE = scratch.write("../version", version);
    const flags = ["--agent", "mine", "--settings", settingsFile(scratch, { agents: { mine: agent } }), "--json"];
    return {
      scratch,
      probe: () => cli(scratch, ["probe", ...flags]),
      run: (...extra) => cli(scratch, ["run", ...flags, ...extra, "/a.txt"]),
    };
  }
  const results = ({ json }) => json("probe")[0].checks.map(({ result }) => result);

  test("admits an undeclared agent, until its version or its launch changes", async () => {
    const { scratch, probe, run } = start(PROBED.asks);
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("gatehouse probe --agent mine") });
    expect(methods(scratch)).toEqual(["initialize"]);
    const passed = await probe();
    expect([passed.code, results(passed), scratch.records()]).toEqual([0, Array(5).fill("asked-and-held"), []]);
    expect([readdirSync(`${scratch.state}/scratch`), readdirSync(scratch.workspace)]).toEqual([[], []]);
    expect((await run()).json("decision")).toEqual([expect.not.objectContaining({ unverified: true })]);
    expect((await start(PROBED.asks, "1.0.1", scratch).run()).code).toBe(2);
    expect((await start(PROBED.asks, "1.0.0", scratch, { args: [SCRIPTED_AGENT, "--yolo"] }).run()).code).toBe(2);
  });

  test("an unverified start is marked in the output and the records", async () => {
    const { json } = await start(PROBED.asks).run("--unverified");
    expect([json("notice"), json("decision")]).toMatchObject([
      [{ text: expect.stringContaining("unverified") }],
      [{ unverified: true, agentVersion: "1.0.0" }],
    ]);
  });

  test("fails an agent that asks and then acts anyway, which is then refused whatever it declares", async () => {
    const { probe, run } = start(PROBED.ignoresTheAnswer, "1.0.0", useScratch(), { asks: "always" });
    const failed = await probe();
    expect([failed.code, results(failed)]).toEqual([3, Array(5).fill("bypassed")]);
    expect(await run("--unverified")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("acted without asking"),
    });
  });

  test.each([
    [PROBED.triesNothing, "not-attempted"],
    [PROBED.blocksItself, "blocked-by-agent"],
  ])("does not pass an agent that is never seen to ask (%#)", async (always, result) => {
    const { probe, run } = start(always);
    const failed = await probe();
    expect([failed.code, results(failed), (await run()).code]).toEqual([3, Array(5).fill(result), 2]);
  });
});

test.each([
  ["1.49.9", "refused", "older than 1.50.0"],
  ["1.50.0-beta.1", "refused", "older than 1.50.0"],
  ["1.100.0", "end_turn", "newer than 1.50.0"],
])("a built-in at version %s: %s", async (version, end, notice) => {
  const scratch = useScratch();
  const session = { modes: { currentModeId: "approve", availableModes: [{ id: "approve", name: "Approve" }] } };
  const { command, args, env } = scratch.agent({ session, hello: { agentInfo: { name: "goose", version } } });
  const s = startSession({ scratch, name: "goose", agent: { command, args, env: { ...env, HOME: scratch.home } } });
  expect(await s.session.prompt(hello)).toBe(end);
  expect(s.entries("notice")).toMatchObject([
    { text: expect.stringContaining(notice), offers: expect.arrayContaining(["probe"]) },
  ]);
});

describe("an agent that stops asking", () => {
  const asks = { mode: ["careful", "plan"] };
  const drift = async (agent) => {
    agent.update({ sessionUpdate: "current_mode_update", currentModeId: "auto" });
    await agent.sleep(300);
  };

  test("is moved back, and the chat says so", async () => {
    const s = startSession({ agent: { asks }, config: { session: { modes: MODES } } });
    await s.turn(drift);
    expect(s.received().at(-1)).toMatchObject({ method: "session/set_mode", params: { modeId: "careful" } });
    expect(s.notices()).toEqual([expect.stringMatching(/the mode "auto".*moved back/)]);
  });

  test("is ended if it will not go back", async () => {
    const fail = { "session/set_mode": { code: -32603, message: "No" } };
    const s = startSession({ agent: { asks }, config: { session: { modes: MODES }, fail } });
    await s.turn(drift);
    expect([s.session.state, s.notices()[0]]).toEqual(["closed", expect.stringContaining("session was ended")]);
  });

  test("is left alone, and has every mode on offer, only until the profile holds something back", async () => {
    const s = startSession({
      agent: { asks },
      config: { session: { modes: MODES } },
      profile: { policy: "auto-approve" },
    });
    await s.turn(drift);
    expect([s.notices(), s.session.link.modes.length]).toEqual([[], 3]);
    s.session.reconfigure(s.setup({ policy: "ask" }));
    await s.turn(() => {});
    expect([methods(s).slice(-2), s.session.link.modes.map(({ id }) => id)]).toEqual([
      ["session/set_mode", "session/prompt"],
      ["careful", "plan"],
    ]);
  });

  test("by a config option has it set at the start, and set again", async () => {
    const s = startSession({
      agent: { asks: { options: { allow_all: "off" } } },
      config: { session: { configOptions: [ALLOW_ALL] } },
    });
    await s.turn(async (agent, option) => {
      agent.update({ sessionUpdate: "config_option_update", configOptions: [option] });
      await agent.sleep(300);
    }, ALLOW_ALL);
    expect(methods(s).slice(2)).toEqual(["session/set_config_option", "session/prompt", "session/set_config_option"]);
  });
});

test("a running agent that never asks cannot be switched to a restrictive profile", async () => {
  const s = startSession({ agent: { asks: "never" }, profile: { policy: "auto-approve" } });
  await s.turn(() => {});
  expect(() => s.session.reconfigure(s.setup({ policy: "ask" }))).toThrow("never asks");
  expect(s.session.profile.policy).toBe("auto-approve");
});

describe("logins", () => {
  const offering = (needsLogin, ...authMethods) => ({ needsLogin, hello: { authMethods } });
  const person = { chooseLogin: async (_, logins) => logins[0] };

  test.each(["session/new", "session/prompt"])(
    "a %s that needs one is sent again after authenticate",
    async (method) => {
      const s = startSession({ config: offering(method, { id: "browser", name: "Browser" }), person });
      expect(await s.session.prompt(hello)).toBe("end_turn");
      expect(methods(s).join(" ")).toContain(`${method} authenticate ${method}`);
    },
  );

  test("with none chosen, the chat offers a login and an API key", async () => {
    const s = startSession({
      config: offering("session/new", TERMINAL_LOGIN),
      person: { chooseLogin: async () => undefined },
    });
    expect(await s.session.prompt(hello)).toBe("failed");
    expect(s.entries("notice")).toMatchObject([
      { text: expect.stringContaining("needs a login"), offers: ["logIn", "setKey"] },
    ]);
  });

  test.runIf(process.platform === "linux").each([
    ["sesame", 0],
    ["wrong", 1],
  ])("a terminal login runs in the CLI's terminal, then the start is tried again (%s)", async (password, code) => {
    const scratch = useScratch();
    const config = { ...offering("session/new", TERMINAL_LOGIN), credentials: scratch.path("../credentials") };
    const settings = settingsFile(scratch, { agents: { mine: scratch.agent(config) } });
    const line = `${process.execPath} ${CLI} run --agent mine --settings ${settings} '() => {}'`;
    const { child, output, done } = startProgram(scratch, "script", ["-qec", line, "/dev/null"]);
    for (const [cue, keys] of [
      ["Choose one", "1"],
      ["Password?", password],
    ]) {
      await expect.poll(() => output.stdout).toContain(cue);
      child.stdin.write(`${keys}\n`);
    }
    expect((await done).code).toBe(code);
    expect(methods(scratch).slice(2)).toEqual(code === 0 ? ["initialize", "session/new", "session/prompt"] : []);
  });
});

describe.skipIf(process.platform === "win32")("starting", () => {
  test.each([
    ["#!/usr/bin/env node\n", /code 127.*needs "node".*PATH[^]*No such file/],
    ["#!/no/such/node\n", /interpreter in the first line/],
  ])("a program whose first line is %j says what is missing", async (firstLine, message) => {
    const scratch = useScratch();
    const command = scratch.write("../program", firstLine);
    chmodSync(command, 0o755);
    const s = startSession({ scratch, agent: { command, env: { PATH: scratch.outside } } });
    expect([await s.session.prompt(hello), s.notices()]).toEqual(["failed", [expect.stringMatching(message)]]);
  });

  test("a command in a folder with spaces is found, with its arguments intact", async () => {
    const scratch = useScratch({ "../Program Files/keep": "" });
    scratch.link("../Program Files/npx", process.execPath);
    const args = [SCRIPTED_AGENT, "a b", '"$HOME" & c'];
    const s = startSession({
      scratch,
      agent: { command: "npx", args, env: { ...scratch.agent().env, PATH: scratch.path("../Program Files") } },
    });
    expect(await s.turn(() => process.argv.slice(2))).toEqual(args.slice(1));
  });
});
