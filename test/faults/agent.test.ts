import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli, settingsFile } from "../support/cli";
import { answersTo, isAlive, script, useScratch } from "../support/scratch";
import { startSession } from "../support/session";

const MODES = { currentModeId: "auto", availableModes: ["auto", "careful"].map((id) => ({ id, name: id })) };
const KILLED = process.platform === "win32" ? /exited with code/ : /was ended by SIGKILL/;
const pidOf = ({ session }) => session.link.connection.process.child.pid;

test.each(["initialize", "session/new", "session/set_mode", "session/prompt"])(
  "an agent that is killed at %s is reported once, and the prompt is kept",
  async (diesAt) => {
    const s = startSession({ agent: { asks: { mode: "careful" } }, config: { diesAt, session: { modes: MODES } } });
    expect(await s.session.prompt("my words")).toBe("failed");
    expect([s.notices(), s.entries("user"), s.session.state]).toMatchObject([
      [expect.stringMatching(KILLED)],
      [{ text: "my words" }],
      "closed",
    ]);
  },
);

test.each<[string, (agent) => unknown, string[], string]>([
  [
    "while it streams half a message",
    () => process.stdout.write('{"jsonrpc":"2.0","method":"session/upd'),
    [],
    "old\n",
  ],
  ["while its question is open", (agent) => void agent.askRun("wait"), ["turn-ended"], "old\n"],
  ["between an approval and its write", (agent) => agent.askEdit("a.txt"), ["allowed-by-user"], "old\n"],
  [
    "halfway through sending a write",
    (agent) =>
      process.stdout.write(
        JSON.stringify({
          jsonrpc: "2.0",
          id: 9,
          method: "fs/write_text_file",
          params: { sessionId: "session-1", path: agent.path("a.txt"), content: "new\n" },
        }).slice(0, -6),
      ),
    [],
    "old\n",
  ],
  ["just after a write", (agent) => agent.write("a.txt", "new\n"), ["allowed-by-user"], "new\n"],
])(
  "an agent that is killed %s leaves its text, whole files, its records and no process",
  async (_, act, reasons, content) => {
    const s = startSession({
      files: { "a.txt": "old\n" },
      snapshots: true,
      answer: (question) => question.action.kind === "edit" && question.allow(),
    });
    const dies = async (agent, source) => {
      agent.say(
        `${agent.require("node:child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"]).pid}`,
      );
      await agent.require("node:vm").runInThisContext(source)(agent);
      await agent.sleep(200);
      process.kill(process.pid, "SIGKILL");
    };
    expect(await s.session.prompt(script(dies, String(act)))).toBe("failed");
    expect([s.notices(), s.reasons(), s.read("a.txt"), readdirSync(s.workspace)]).toEqual([
      [expect.stringMatching(KILLED)],
      reasons,
      content,
      ["a.txt"],
    ]);
    expect([s.questions.filter(({ open }) => open), s.entries("changes").length]).toEqual([
      [],
      content === "new\n" ? 1 : 0,
    ]);
    await expect.poll(() => isAlive(Number(s.entries("agent")[0].text))).toBe(false);
  },
);

test("an agent that hangs at its start is given up after two minutes", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const s = startSession({ config: { hangsAt: "initialize" } });
  const end = s.session.prompt("hello");
  await vi.advanceTimersByTimeAsync(120_000);
  expect([await end, s.notices()]).toEqual(["failed", [expect.stringContaining("did not answer within two minutes")]]);
  await expect.poll(() => isAlive(pidOf(s))).toBe(false);
});

test("an agent that spins, deaf to Stop and to SIGTERM, is left behind and then ended", async () => {
  const s = startSession();
  const end = s.session.prompt(
    script(async (agent) => {
      process.on("SIGTERM", () => {});
      agent.say("spinning");
      await agent.sleep(50);
      for (const end = Date.now() + 60_000; Date.now() < end; );
    }),
  );
  await expect.poll(() => s.entries("agent")).toHaveLength(1);
  s.session.stop();
  expect([await end, s.notices()[0]]).toEqual(["cancelled", expect.stringContaining("did not answer Stop")]);
  await s.session.close();
  await expect.poll(() => isAlive(pidOf(s))).toBe(false);
});

test.each(["stdout", "stderr"])("a flood of noise on %s is logged in part, and the turn goes on", async (pipe) => {
  const s = startSession({ profile: "auto-edit" });
  const flood = async (agent, name) => {
    for (let round = 0; round < 300; round++)
      await new Promise((resolve) => process[name].write("some noise\n".repeat(10_000), resolve));
    return agent.askEdit("a.txt");
  };
  expect(await s.turn(flood, pipe)).toBe("yes");
  expect(s.log.join("\n").length).toBeLessThan(33_000_000 / 4);
  expect(s.log).toContainEqual(expect.stringContaining("not logged"));
});

test("an agent that streams without end is ended at the limit, and what it said is kept", async () => {
  const s = startSession();
  const endless = async (agent) => {
    for (let round = 0; round < 1000; round++) await agent.sleep(0, agent.say("word ".repeat(40_000)));
  };
  expect([await s.session.prompt(script(endless)), s.notices()]).toEqual([
    "failed",
    [expect.stringContaining("over 32 million characters")],
  ]);
  expect(s.entries("agent").reduce((sum, { text }) => sum + text.length, 0)).toBeGreaterThan(31_000_000);
  await expect.poll(() => isAlive(pidOf(s))).toBe(false);
});

test("an agent that asks for much and reads nothing is not read either, until it does", async () => {
  const s = startSession({ config: { quiet: true }, files: { "big.txt": "x".repeat(2 ** 22) } });
  const turn = s.turn(async (agent) => {
    process.stdin.pause();
    const reads = Array.from({ length: 30 }, () => agent.read("big.txt").then(({ length }) => length));
    while (!agent.require("node:fs").existsSync(agent.path("go"))) await agent.sleep(20);
    process.stdin.resume();
    return Promise.all(reads);
  });
  await expect.poll(() => s.records().length).toBeGreaterThan(15);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  expect(s.records().length).toBeLessThan(20);
  s.write("go", "");
  expect(await turn).toEqual(Array(30).fill(2 ** 22));
});

test("each broken request gets one error, nothing is approved, and the turn goes on", async () => {
  const s = startSession({ profile: { policy: "auto-approve", terminal: { enabled: true } } });
  const methods = [
    "session/request_permission",
    "fs/read_text_file",
    "fs/write_text_file",
    "terminal/create",
    "terminal/output",
    "no/such",
    "session/update",
    "__proto__",
  ];
  const broken = methods.flatMap((method) =>
    [undefined, null, 5, [], {}, { sessionId: "session-1", path: 5, toolCall: {}, command: [] }].map((params) => ({
      method,
      params,
    })),
  );
  const sent = await s.turn(async (agent, messages) => {
    for (const [index, message] of messages.entries()) agent.send({ id: `b${index}`, ...message });
    process.stdout.write('{"jsonrpc":"2.0","id":"torn","method":\n[{"jsonrpc":"2.0"}]\n{"jsonrpc":"2.0"}\n"jsonrpc"\n');
    process.stdout.write(Buffer.from([0xff, 0xfe, 0, 10]));
    for (const id of [0, 1, 99, null]) agent.send({ id, result: { stopReason: "refusal" } });
    agent.send({ method: "no/such/notification" });
    return agent.askEdit("a.txt");
  }, broken);
  expect([sent, s.reasons(), s.notices()]).toEqual(["yes", ["allowed-by-policy"], []]);
  for (const index of broken.keys())
    expect(answersTo(s, `b${index}`)).toEqual([expect.objectContaining({ error: expect.anything() })]);
});

test("a reply to nothing cannot write to the terminal", async () => {
  const scratch = useScratch();
  const settings = settingsFile(scratch, { agents: { a: scratch.agent() } });
  const { code, stdout, stderr } = await cli(scratch, [
    "run",
    "--agent",
    "a",
    "--settings",
    settings,
    script((agent) => agent.send({ id: "\x1b[2J", result: {} })),
  ]);
  expect([code, (stdout + stderr).includes("\x1b")]).toEqual([0, false]);
});

test("two open requests with one id get one answer, which approves neither", async () => {
  const s = startSession();
  const answer = await s.turn(async (agent) => {
    const first = agent.askRun("make");
    await agent.sleep(200);
    const toolCall = { toolCallId: "other", kind: "execute", rawInput: { command: "rm -r ." } };
    agent.send({
      id: agent.lastId(),
      method: "session/request_permission",
      params: { sessionId: "session-1", toolCall, options: [{ optionId: "yes", name: "Yes", kind: "allow_once" }] },
    });
    return first;
  });
  expect([answer, answersTo(s, 1).length, s.questions.map((question) => question.allow()), s.reasons()]).toEqual([
    "cancelled",
    1,
    [false],
    ["withdrawn"],
  ]);
});

test("nothing is lent or shown in another session's name", async () => {
  const s = startSession({
    files: { "a.txt": "old" },
    profile: { policy: "auto-approve", terminal: { enabled: true } },
  });
  const replies = await s.turn((agent) => {
    const params = { sessionId: "another", path: agent.path("a.txt"), content: "new", command: "echo > b.txt" };
    agent.send({
      method: "session/update",
      params: { ...params, update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "hi" } } },
    });
    return Promise.all(
      ["fs/read_text_file", "fs/write_text_file", "terminal/create"].map((method) => agent.request(method, params)),
    );
  });
  expect(replies.map(({ error }) => error.message)).toEqual(Array(3).fill(expect.stringContaining("Refused")));
  expect([s.read("a.txt"), readdirSync(s.workspace), s.entries("agent")]).toEqual(["old", ["a.txt"], []]);
});

test("500 requests at once each get their own answer and record, in whatever order they are settled", async () => {
  const s = startSession();
  const turn = s.turn((agent) => Promise.all(Array.from({ length: 500 }, (_, index) => agent.askEdit(`${index}.txt`))));
  await s.question(499);
  const numberOf = ({ action }) => Number(/(\d+)\.txt$/.exec(action.locations[0].path)[1]);
  for (const question of s.questions.toReversed())
    [() => question.allow(), () => question.reject(), () => {}][numberOf(question) % 3]();
  await expect.poll(() => s.records().length).toBe(334);
  s.session.stop();
  expect(await turn).toEqual(Array.from({ length: 500 }, (_, index) => ["yes", "no", "cancelled"][index % 3]));
  expect([s.records().length, s.received().filter(({ method }) => !method).length]).toEqual([500, 500]);
});
