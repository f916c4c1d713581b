import { expect, test } from "vitest";
import { isAlive, SCRIPTED_AGENT, script } from "../support/scratch";
import { startSession } from "../support/session";

const hello = script((agent) => agent.say("hello"));
const MODES = { currentModeId: "auto", availableModes: ["auto", "careful"].map((id) => ({ id, name: id })) };

test("a command that is not on PATH is named, with the setting to fix", async () => {
  const s = startSession({ agent: { command: "gatehouse-no-such-agent" } });
  expect(await s.session.prompt(hello)).toBe("failed");
  expect(s.notices()).toEqual([
    expect.stringMatching(/"gatehouse-no-such-agent" was not found.*gatehouse\.agents\.scripted\.command/),
  ]);
});

test("noise on stdout is logged and skipped, and a log line is not taken for a reply", async () => {
  const noise = ["Migrating database...", '"ready"', '{"id":0,"level":"info"}', '{"id":1,"level":"info"}'];
  const s = startSession({ config: { noise: `${noise.join("\n")}\n` } });
  expect(await s.session.prompt(hello)).toBe("end_turn");
  expect(s.log).toEqual(expect.arrayContaining(noise.map((line) => expect.stringContaining(line))));
});

test("a malformed or unknown update costs that update alone", async () => {
  const s = startSession();
  await s.turn((agent) => {
    for (const update of [null, { sessionUpdate: "weather" }, { sessionUpdate: "agent_message_chunk" }])
      agent.update(update);
    agent.say("still here");
  });
  expect(s.entries("agent")).toMatchObject([{ text: "still here" }]);
});

test("a message past the limit ends the session, with the limit named", async () => {
  const s = startSession();
  expect(await s.session.prompt(script((agent) => agent.say("x".repeat(65 * 2 ** 20))))).toBe("failed");
  expect(s.notices()).toEqual([expect.stringContaining("over 64 MB")]);
});

test.each([
  [{ protocolVersion: 7 }, "version 7"],
  [{ fail: { "session/new": { code: -32603, message: "Internal error", data: { details: "no model" } } } }, "no model"],
])("a start that fails as %j says why", async (config, cause) => {
  const s = startSession({ config });
  expect([await s.session.prompt(hello), s.notices()]).toEqual(["failed", [expect.stringContaining(cause)]]);
});

test("an error in one turn leaves the session open", async () => {
  const s = startSession({ config: { fail: { "session/prompt": { code: -32603, message: "Rate limited" } } } });
  expect([await s.session.prompt(hello), s.session.state]).toEqual(["failed", "idle"]);
  expect(s.notices()).toEqual([expect.stringContaining("Rate limited")]);
});

test.skipIf(process.platform === "win32")(
  "closing ends the whole tree behind a wrapper that forwards no signal",
  async () => {
    const args = ["-c", 'trap "" TERM; "$0" "$1"; sleep 60', process.execPath, SCRIPTED_AGENT];
    const s = startSession({ agent: { command: "sh", args }, config: { lingers: true } });
    const pids = await s.turn((agent) => {
      const { spawn, execSync } = agent.require("node:child_process");
      const orphan = Number(execSync("sleep 60 >/dev/null 2>&1 & echo $!"));
      return [process.ppid, process.pid, orphan, spawn("sleep", ["60"], { detached: true }).pid];
    });
    expect(pids.filter(isAlive)).toHaveLength(4);
    await s.session.close();
    await expect.poll(() => pids.filter(isAlive)).toEqual([]);
  },
);

test("an agent that never asks starts only under a profile that holds nothing back", async () => {
  expect(() => startSession({ agent: { asks: "never" } })).toThrow("never asks");
  expect(() =>
    startSession({ agent: { asks: "never" }, profile: { policy: "auto-approve" }, overrides: [{ paths: ["src"] }] }),
  ).toThrow("never asks");
  expect(
    await startSession({ agent: { asks: "never" }, profile: { policy: "auto-approve" } }).session.prompt(hello),
  ).toBe("end_turn");
});

test("OpenCode is refused when the user's environment undoes its asking", () => {
  expect(() => startSession({ name: "opencode", agent: { env: { OPENCODE_PERMISSION: null } } })).toThrow(
    "asks only when OPENCODE_PERMISSION",
  );
});

test("the asking mode is set before the first prompt", async () => {
  const s = startSession({ agent: { asks: { mode: ["missing", "careful"] } }, config: { session: { modes: MODES } } });
  await s.session.prompt(hello);
  expect(s.received().slice(2)).toMatchObject([
    { method: "session/set_mode", params: { modeId: "careful" } },
    { method: "session/prompt" },
  ]);
});

test.each([
  { session: {} },
  { session: { modes: MODES }, fail: { "session/set_mode": { code: -32602, message: "No" } } },
])("an agent that does not take its asking mode gets no prompt (%#)", async (config) => {
  const s = startSession({ agent: { asks: { mode: "careful" } }, config });
  expect([await s.session.prompt(hello), s.notices()]).toEqual([
    "refused",
    [expect.stringContaining('mode "careful"')],
  ]);
  expect(s.received().map(({ method }) => method)).not.toContain("session/prompt");
});
