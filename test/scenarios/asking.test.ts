import { rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { script } from "../support/scratch";
import { startSession } from "../support/session";

const answersTo = (s) => s.received().filter((message) => message.result?.outcome);

test("an approval selects the one-time option, and is on record before the agent hears it", async () => {
  const s = startSession({ answer: (question) => question.allow() });
  const [answer, lines] = await s.turn(async (agent, history) => {
    const fs = agent.require("node:fs");
    const selected = await agent.askEdit("a.txt");
    return [selected, fs.readFileSync(`${history}/${fs.readdirSync(history)[0]}`, "utf8")];
  }, `${s.state}/history`);
  expect(answer).toBe("yes");
  expect(JSON.parse(lines)).toMatchObject({
    v: 1,
    agent: "scripted",
    profile: "test",
    workspace: s.workspace,
    source: "permission",
    tool: "edit",
    kind: "edit",
    locations: [{ path: s.path("a.txt"), realPath: s.path("a.txt"), inScope: true }],
    options: [{ optionId: "always" }, { optionId: "yes" }, { optionId: "never" }, { optionId: "no" }],
    selectedOptionId: "yes",
    outcome: "allowed",
    reason: "allowed-by-user",
  });
  expect(lines).not.toContain("new\\n");
});

test("after Stop the agent gets one `cancelled` at once, and a late Allow does nothing", async () => {
  const s = startSession();
  const turn = s.turn(async (agent) => [await agent.askEdit("a.txt"), await agent.write("a.txt", "new\n")]);
  const question = await s.question();
  s.session.stop();
  expect(question.allow()).toBe(false);
  expect(await turn).toEqual([
    "cancelled",
    expect.objectContaining({ message: expect.stringContaining("turn-ended") }),
  ]);
  expect(answersTo(s)).toHaveLength(1);
  expect(s.records().map(({ outcome, reason }) => `${outcome} ${reason}`)).toEqual([
    "cancelled turn-ended",
    "cancelled turn-ended",
  ]);
  expect(s.exists("a.txt")).toBe(false);
});

test("Stop wins over an Allow that has not reached the agent yet", async () => {
  const s = startSession();
  const turn = s.turn((agent) => agent.askEdit("a.txt"));
  (await s.question()).allow();
  s.session.stop();
  expect(await turn).toBe("cancelled");
});

test("a turn sent right after Stop waits, and the late update stays with the stopped turn", async () => {
  const s = startSession();
  const first = s.turn(async (agent) => {
    agent.say("one");
    await agent.cancelled();
    await agent.sleep(200);
    agent.say(", late");
    return { stopReason: "cancelled" };
  });
  await expect.poll(() => s.entries("agent")).toHaveLength(1);
  s.session.stop();
  await Promise.all([first, s.turn((agent) => agent.say("two"))]);
  const shown = s.session.transcript.entries.map((entry: any) => (entry.type === "user" ? "user" : entry.text));
  expect(shown).toEqual(["user", "one, late", "Stopped.", "user", "two"]);
});

test("three requests together each get their own answer", async () => {
  const s = startSession();
  const turn = s.turn((agent) => Promise.all(["a", "b", "c"].map((name) => agent.askEdit(name))));
  await s.question(2);
  s.questions[2].allow();
  s.questions[0].reject();
  s.questions[1].allow();
  expect(await turn).toEqual(["no", "yes", "yes"]);
});

test("a denial selects reject_once, and with none offered answers `cancelled`, never reject_always", async () => {
  const s = startSession({ profile: "deny" });
  const answers = await s.turn(async (agent) => [
    await agent.ask({}),
    await agent.ask({}, [{ optionId: "never", name: "Reject", kind: "reject_always" }]),
  ]);
  expect(answers).toEqual(["no", "cancelled"]);
  expect(s.records().map(({ outcome }) => outcome)).toEqual(["denied", "denied"]);
});

test("an empty request keeps what its tool call said before", async () => {
  const s = startSession({ answer: (question) => question.reject() });
  await s.turn((agent) => {
    agent.update({
      sessionUpdate: "tool_call",
      toolCallId: "1",
      title: "Tidy up",
      kind: "execute",
      rawInput: { command: "mkdir out" },
    });
    return agent.ask({ toolCallId: "1", rawInput: {}, title: "", kind: null });
  });
  expect(s.questions[0].summary).toMatchObject({
    headline: "scripted wants to run a command",
    facts: [
      { label: "Command", value: "mkdir out" },
      { label: "Agent's words", value: "Tidy up" },
    ],
  });
  expect(s.records()[0]).toMatchObject({ kind: "execute", command: "mkdir out" });
});

test("an id that is used again does not inherit from the finished call", async () => {
  const s = startSession({ profile: { policy: "allowlist", allowedTools: ["safe"] } });
  const answers = await s.turn(async (agent) => {
    const first = await agent.ask({ toolCallId: "1", name: "safe" });
    agent.update({ sessionUpdate: "tool_call_update", toolCallId: "1", status: "completed" });
    return [first, await agent.ask({ toolCallId: "1" })];
  });
  expect(answers).toEqual(["yes", "no"]);
});

test("an agent that answers neither the prompt nor Stop is left behind, and a restart is offered", async () => {
  const s = startSession({ profile: { policy: "auto-approve" } });
  const ending = s.session.prompt(
    script((agent) => {
      agent.update({ sessionUpdate: "tool_call", toolCallId: "old", title: "Working" });
      return new Promise(() => {});
    }),
  );
  await expect.poll(() => s.entries("tool")).toHaveLength(1);
  s.session.stop();
  expect(await ending).toBe("cancelled");
  expect(s.entries("notice")[0]).toMatchObject({
    text: expect.stringContaining("did not answer Stop"),
    offers: ["restart", "showLog"],
  });
  expect(s.session.state).toBe("idle");
  expect(await s.turn(async (agent) => [await agent.ask({ toolCallId: "old" }), await agent.ask({})])).toEqual([
    "cancelled",
    "yes",
  ]);
});

test("a turn that is working outlasts the grace period", async () => {
  expect(await startSession().session.prompt(script((agent) => agent.sleep(3500)))).toBe("end_turn");
});

test("an unknown method is error -32601, and the turn goes on", async () => {
  const s = startSession();
  expect(await s.turn(async (agent) => (await agent.request("fs/format_disk", {})).error.code)).toBe(-32601);
  expect(s.session.state).toBe("idle");
});

test("a request that the agent takes back closes its question", async () => {
  const s = startSession();
  const answer = await s.turn(async (agent) => {
    const asked = agent.askRun("ls");
    await agent.sleep(100);
    agent.send({ method: "$/cancel_request", params: { requestId: agent.lastId() } });
    return asked;
  });
  expect([answer, s.reasons(), s.entries("tool")[0].questions]).toEqual(["cancelled", ["withdrawn"], []]);
});

test("a crash closes the open question, and tells the exit code and the end of stderr", async () => {
  const s = startSession();
  const ending = s.session.prompt(
    script(async (agent) => {
      void agent.askEdit("a.txt");
      await agent.sleep(200);
      process.stderr.write("out of cheese\n", () => process.exit(7));
      await agent.sleep(5000);
    }),
  );
  const question = await s.question();
  expect(await ending).toBe("failed");
  expect([question.open, s.reasons(), s.session.state]).toEqual([false, ["turn-ended"], "closed"]);
  expect(s.notices()).toEqual([expect.stringMatching(/exited with code 7[^]*out of cheese/)]);
});

test("closing the session answers what was waiting", async () => {
  const s = startSession();
  void s.turn(async (agent) => {
    // It lives long enough to read its answer.
    process.on("SIGTERM", () => {});
    await agent.askEdit("a.txt");
    process.exit();
  });
  await s.question();
  await s.session.close();
  expect(s.reasons()).toEqual(["turn-ended"]);
  expect(answersTo(s).map(({ result }) => result.outcome)).toEqual([{ outcome: "cancelled" }]);
});

test("a request in another session's name is not approved", async () => {
  const s = startSession({ profile: { policy: "auto-approve" } });
  const reply = await s.turn((agent) =>
    agent.request("fs/write_text_file", { sessionId: "other", path: agent.path("a"), content: "" }),
  );
  expect([reply.error.message, s.exists("a")]).toEqual([expect.stringContaining("turn-ended"), false]);
});

test("the person chooses among several one-time approvals, and no policy chooses for them", async () => {
  const ask = (agent) =>
    agent.ask(
      {},
      ["first", "second"].map((optionId) => ({ optionId, name: optionId, kind: "allow_once" })),
    );
  expect(await startSession({ answer: (question) => question.allow("second") }).turn(ask)).toBe("second");
  const unattended = startSession({ profile: { policy: "auto-approve" }, unattended: true });
  expect([await unattended.turn(ask), unattended.reasons()]).toEqual(["cancelled", ["no-one-to-ask"]]);
});

test.each([
  [
    "a diff under the kind read",
    { kind: "read", content: [{ type: "diff", path: "a", newText: "" }] },
    "above-ceiling",
  ],
  ["an unknown kind", { kind: "look" }, "above-ceiling"],
  ["a title that sounds harmless", { title: "Read a.txt" }, "above-ceiling"],
  [
    "a path in the input alone",
    { kind: "read", locations: [{ path: "a" }], rawInput: { file_path: "/etc/hosts" } },
    "location-out-of-scope",
  ],
  [
    "a malformed location",
    { kind: "read", locations: [{ path: "a" }, { file: "/etc/hosts" }] },
    "location-out-of-scope",
  ],
  ["a working folder outside", { kind: "search", rawInput: { cwd: "../outside", path: "a" } }, "location-out-of-scope"],
])("%s does not pass a read-only profile", async (_, call, reason) => {
  const s = startSession({ profile: "read-only" });
  expect([await s.turn((agent, toolCall) => agent.ask(toolCall), call), s.reasons()]).toEqual(["no", [reason]]);
});

test("another tool's `path` is no location, and the person is shown its input", async () => {
  const s = startSession({ answer: (question) => question.allow() });
  expect(await s.turn((agent) => agent.ask({ name: "api", rawInput: { path: "/v1/users" } }))).toBe("yes");
  expect(s.questions[0].summary.facts).toContainEqual({ label: "Input", value: '{"path":"/v1/users"}' });
});

test("an Allow is judged again by the profile and the links as they are then", async () => {
  const s = startSession({ files: { "box/a.txt": "" } });
  const turn = s.turn(async (agent) => [await agent.askEdit("box/new.txt"), await agent.askRun("ls")]);
  await s.question(0);
  rmSync(s.path("box"), { recursive: true });
  s.link("box", s.outside);
  s.questions[0].allow();
  await s.question(1);
  s.session.reconfigure(s.setup({ policy: "ask", ceiling: "reads" }));
  s.questions[1].allow();
  expect([await turn, s.reasons()]).toEqual([
    ["no", "no"],
    ["location-out-of-scope", "above-ceiling"],
  ]);
  expect(s.records()[0].locations).toMatchObject([{ realPath: s.path("../outside/new.txt"), inScope: false }]);
});

test("what cannot be recorded is not approved, and the user is told why", async () => {
  const s = startSession({ profile: { policy: "auto-approve" } });
  writeFileSync(s.state, "a file where the folder should be");
  expect(await s.turn((agent) => agent.askEdit("a.txt"))).toBe("no");
  expect(s.notices()).toEqual([expect.stringContaining("could not be recorded")]);
});

test("an error inside the gate is a denial", async () => {
  const s = startSession({
    answer() {
      throw new Error("no screen");
    },
  });
  expect(await s.turn((agent) => agent.askEdit("a.txt"))).toBe("no");
  expect(s.records()).toMatchObject([{ outcome: "denied", reason: "gate-error", detail: "no screen" }]);
});
