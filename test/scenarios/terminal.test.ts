import { describe, expect, test } from "vitest";
import { allow } from "../support/check";
import { isAlive, script } from "../support/scratch";
import { startSession } from "../support/session";

const lending = (terminal = {}, more = {}) => ({
  policy: "auto-approve",
  terminal: { enabled: true, ...terminal },
  ...more,
});
const refusal = (text) => expect.objectContaining({ message: expect.stringContaining(text) });
const runAll = async (agent, requests) => {
  const results = [];
  for (const request of requests) results.push(await agent.run(request));
  return results;
};

describe.skipIf(process.platform === "win32")("the lent terminal", () => {
  test("is off unless enabled, and a call is refused on record", async () => {
    const s = startSession({ profile: "auto-approve" });
    expect(await s.turn((agent) => agent.run({ command: "touch a" }))).toEqual(refusal("not-lent"));
    expect([s.received()[0].params.clientCapabilities.terminal, s.exists("a"), s.records()[0].source]).toEqual([
      false,
      false,
      "terminal",
    ]);
  });

  test("runs a line in a shell, and a command with arguments in none", async () => {
    const s = startSession({ profile: lending(), files: { "src/a": "", "src/b": "" } });
    const requests = [
      { command: "ls && ls src | head -1" },
      { command: "echo", args: ["$HOME; ls"] },
      {
        command: "pwd; echo $GREETING; cat; exit 3",
        cwd: s.path("src"),
        env: [{ name: "GREETING", value: "hello-there" }],
      },
    ];
    expect(await s.turn(runAll, requests)).toEqual([
      { output: "src\na\n", truncated: false, exitStatus: { exitCode: 0, signal: null } },
      expect.objectContaining({ output: "$HOME; ls\n" }),
      { output: `${s.path("src")}\nhello-there\n`, truncated: false, exitStatus: { exitCode: 3, signal: null } },
    ]);
    expect(s.records()[2].env).toEqual(["GREETING"]);
    expect(JSON.stringify(s.records())).not.toContain("hello-there");
  });

  test("settles wait_for_exit when the command cannot start", async () => {
    const result = await startSession({ profile: lending() }).turn((agent) =>
      agent.run({ command: "gatehouse-missing", args: ["a"] }),
    );
    expect(result).toMatchObject({ output: expect.stringContaining("could not start"), exitStatus: { exitCode: 127 } });
  });

  test("holds every command of a line to allowedCommands, and the folder to the scope", async () => {
    const s = startSession({ profile: lending({ allowedCommands: ["echo", "env"] }) });
    const lines = ["/bin/echo a", "echo a && touch b", "echo $(touch b)", "env touch b", "$X b"];
    await s.turn(runAll, [...lines.map((command) => ({ command })), { command: "echo", cwd: s.outside }]);
    expect([s.exists("b"), s.reasons()]).toEqual([
      false,
      ["allowed-by-policy", ...Array(4).fill("command-not-lent"), "location-out-of-scope"],
    ]);
  });

  test("refuses a request with a malformed argument, and does not run the rest of it", async () => {
    const s = startSession({ profile: lending() });
    expect([(await s.turn((agent) => agent.run({ command: "touch", args: [1, "a"] }))).code, s.exists("a")]).toEqual([
      -32602,
      false,
    ]);
  });

  test("counts extra environment as assignments, which no rule covers", async () => {
    const s = startSession({ profile: lending({}, { policy: "allowlist", rules: [allow("ls")] }) });
    await s.turn(runAll, [{ command: "ls" }, { command: "ls", env: [{ name: "LD_PRELOAD", value: "evil.so" }] }]);
    expect(s.reasons()).toEqual(["allowed-by-rule", "not-allowlisted"]);
  });

  test("is covered once by an approval of the same command", async () => {
    const s = startSession({
      profile: lending({}, { policy: "ask" }),
      answer: (question) => (question.action.source === "terminal" ? question.reject() : question.allow()),
    });
    await s.turn(async (agent) => {
      await agent.askRun("echo a");
      await agent.run({ command: "echo b" });
      await agent.run({ command: "echo a", env: [{ name: "BASH_ENV", value: "evil" }] });
      await agent.run({ command: "bash", args: ["-c", "echo a"] });
      await agent.run({ command: "echo a" });
    });
    expect(s.reasons()).toEqual([
      "allowed-by-user",
      "rejected-by-user",
      "rejected-by-user",
      "covered-by-approval",
      "rejected-by-user",
    ]);
    expect(s.entries("tool")[0].terminal.text).toBe("a\n");
  });

  test("keeps the tail of the output, from a character boundary, under the lower of both limits", async () => {
    const s = startSession({ profile: lending({ outputLimit: "10B" }) });
    const command = "yes 語 | head -50000 | tr -d '\\n'";
    const results = await s.turn(runAll, [
      { command, outputByteLimit: 999 },
      { command, outputByteLimit: 4 },
    ]);
    expect(results).toMatchObject([
      { output: "語語語", truncated: true },
      { output: "語", truncated: true },
    ]);
  });

  test("ends a command at its time limit, and says so", async () => {
    const result = await startSession({ profile: lending({ commandTimeout: "200ms" }) }).turn((agent) =>
      agent.run({ command: "sleep 60" }),
    );
    expect(result).toMatchObject({ output: expect.stringContaining("time limit"), exitStatus: { signal: "SIGTERM" } });
  });

  test("runs no more commands at once than its limit", async () => {
    const s = startSession({ profile: lending({ maxConcurrent: 2 }) });
    const replies = await s.turn((agent) =>
      Promise.all([1, 2, 3, 4].map(() => agent.request("terminal/create", { command: "sleep 60" }))),
    );
    expect(replies.map(({ error }) => error)).toEqual([
      undefined,
      undefined,
      refusal("limit is 2"),
      refusal("limit is 2"),
    ]);
  });

  test.each(["terminal/kill", "terminal/release", "stop", "close", "crash"])(
    "shows output live, and ends the whole tree on %s",
    async (how) => {
      const s = startSession({ profile: lending() });
      const play = async (agent, ending) => {
        const command = "(sleep 60 & echo $!); setsid sleep 60 & echo $!; echo $$; wait";
        const { terminalId } = (await agent.request("terminal/create", { command })).result;
        agent.update({
          sessionUpdate: "tool_call",
          toolCallId: "1",
          title: "Serve",
          content: [{ type: "terminal", terminalId }],
        });
        while (!agent.require("node:fs").existsSync(agent.path("go"))) await agent.sleep(10);
        if (ending === "crash") process.exit(1);
        await agent.request(ending, { terminalId });
        return agent.request("terminal/output", { terminalId });
      };
      const ended = s.session.prompt(script(play, how));
      const pids = () =>
        s
          .entries("tool")
          .find(({ title }) => title === "Serve")
          ?.terminal?.text.match(/^\d+$/gm)
          ?.map(Number) ?? [];
      await expect.poll(() => pids().filter(isAlive)).toHaveLength(3);
      if (how === "stop") s.session.stop();
      else if (how === "close") await s.session.close();
      else s.write("go", "");
      await expect.poll(() => pids().filter(isAlive)).toEqual([]);
      s.write("go", "");
      await ended;
      const expected = {
        "terminal/kill": { result: { exitStatus: { signal: "SIGTERM" } } },
        "terminal/release": { error: { code: -32002 } },
      };
      expect(s.returned()[0] ?? {}).toMatchObject(expected[how] ?? {});
    },
  );
});
