import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { describe, expect, test } from "vitest";
import { CLI, cli, settingsFile, startProgram } from "../support/cli";
import { asUser, useRepository } from "../support/sandbox";
import { script, useScratch } from "../support/scratch";
import { startSession } from "../support/session";
import { describeTree } from "../support/trees";

const causes = (s) =>
  Object.fromEntries(
    s
      .entries("changes")
      .at(-1)
      .files.map(({ path, cause }) => [path.slice(s.workspace.length + 1), cause]),
  );
const unapproved = (s) => s.records().filter(({ outcome }) => outcome === "unapproved");
const watched = (options) => startSession({ snapshots: true, profile: { policy: "auto-approve" }, ...options });

function runArgs(scratch, fn, ...flags) {
  const settings = settingsFile(scratch, {
    agents: { mine: scratch.agent() },
    profiles: { auto: { policy: "auto-approve", sandbox: "off" } },
  });
  return ["run", "--agent", "mine", "--profile", "auto", "--settings", settings, ...flags, script(fn)];
}

describe.skipIf(process.platform === "win32")("what a turn changed", () => {
  test("gives each change its cause, and records the unapproved", async () => {
    const s = watched({ profile: "auto-edit", answer: (question) => question.allow(), files: { gone: "" } });
    await s.turn(async (agent) => {
      const during = async (command, line) => {
        await agent.askRun(command, { toolCallId: command });
        agent.shell(line);
        agent.update({ sessionUpdate: "tool_call_update", toolCallId: command, status: "completed" });
        await agent.sleep(100);
      };
      await agent.askEdit("approved");
      agent.shell("echo x > approved; echo x > before");
      await agent.sleep(100);
      await during("make", "echo x > built; rm gone; echo x > .envrc");
      await during("ls", "echo x > during-ls");
      agent.shell("echo x > after");
    });
    const flagged = { ".envrc": "unapproved", after: "unapproved", before: "unapproved", "during-ls": "unapproved" };
    expect(causes(s)).toEqual({ ...flagged, approved: "approved", built: "command", gone: "command" });
    expect(unapproved(s)).toMatchObject(
      Object.keys(flagged).map((name) => ({
        source: "disk",
        reason: "changed-without-approval",
        locations: [{ realPath: s.path(name) }],
      })),
    );
  });

  test("knows another session's work, and what happened between turns is nobody's", async () => {
    const scratch = useScratch();
    const [one, two] = [watched({ scratch }), watched({ scratch })];
    await one.turn(() => {});
    scratch.write("between", "");
    const waiting = one.turn(async (agent) => {
      agent.say("waiting");
      while (!agent.require("node:fs").existsSync(agent.path("theirs"))) await agent.sleep(10);
    });
    await expect.poll(() => one.entries("agent")).toHaveLength(1);
    await Promise.all([waiting, two.turn((agent) => agent.write("theirs", "x"))]);
    expect([causes(one), causes(two), unapproved(one)]).toEqual([{ theirs: "session" }, { theirs: "approved" }, []]);
  });

  test.each(["stop", "close", "crash"])("is seen after a %s too", async (how) => {
    const s = watched({});
    const act = async (agent, crashes) => {
      agent.shell("echo x > left");
      if (crashes) process.exit(1);
      await agent.cancelled();
    };
    const ended = s.session.prompt(script(act, how === "crash"));
    await expect.poll(() => s.exists("left")).toBe(true);
    if (how !== "crash") await s.session[how]();
    await ended;
    expect(causes(s)).toEqual({ left: "unapproved" });
  });

  test("records a finished call that changed something out of scope, or ran unasked against the profile", async () => {
    const s = watched({
      profile: { policy: "ask", ceiling: ["read", "edit", "execute"], rules: [{ decision: "deny", command: "rm" }] },
      files: { ".env": "", a: "" },
    });
    await s.turn(async (agent) => {
      const done = (toolCallId, call) =>
        agent.update({ sessionUpdate: "tool_call", toolCallId, title: "", status: "completed", ...call });
      const at = (kind, name) => ({ kind, locations: [{ path: agent.path(name) }] });
      await agent.askEdit("../outside/refused", "", { toolCallId: "refused" });
      agent.update({ sessionUpdate: "tool_call_update", toolCallId: "refused", status: "completed" });
      done("1", at("edit", "../outside/a"));
      done("2", at("read", ".env"));
      done("3", at("read", "../outside/a"));
      done("4", { kind: "execute", rawInput: { command: "rm x" } });
      done("5", { kind: "fetch" });
      done("fine", at("read", "a"));
      done("failed", { ...at("read", ".env"), status: "failed" });
    });
    expect(unapproved(s).map(({ kind, reason }) => `${kind} ${reason}`)).toEqual([
      "edit changed-without-approval",
      ...["read", "read", "execute", "fetch"].map((kind) => `${kind} ran-without-asking`),
    ]);
  });

  test("is told to the agent once it is undone, also from the CLI", async () => {
    const s = watched({});
    await s.turn((agent) => agent.write("a.txt", "x"));
    expect((await cli(s, ["undo"])).code).toBe(0);
    await s.turn(() => {});
    await s.turn(() => {});
    const notes = s.received().flatMap(({ params }) => (params?.prompt ? [params.prompt[1]?.text] : []));
    expect([notes, s.entries("changes").length]).toEqual([
      [undefined, expect.stringMatching(/undone[^]*a\.txt/), undefined],
      1,
    ]);
  });

  test.each([
    [{ files: { a: "", b: "", c: "" }, settings: { undo: { maxFiles: 2 } } }, "gatehouse.undo.maxFiles"],
    [{ files: { a: "x".repeat(2000) }, settings: { undo: { quota: "1kB" } } }, "gatehouse.undo.quota"],
    [{ folders: [homedir()] }, "home folder"],
  ])("is not followed past a limit, which is said, and the session goes on (%#)", async (options, cause) => {
    const s = watched(options);
    expect([await s.turn(() => "works"), s.notices()]).toEqual(["works", [expect.stringMatching(`no undo.*${cause}`)]]);
  });

  test.runIf(process.platform === "linux")("is not followed on a full disk, which is said", async () => {
    const scratch = useScratch({ big: "x".repeat(300_000), "../state/snapshots/keep": "" });
    const line = 'mount -t tmpfs -o size=64k none ../state/snapshots && exec "$@"';
    const { code, stderr } = await startProgram(scratch, "unshare", [
      "-rm",
      "sh",
      "-c",
      line,
      "sh",
      process.execPath,
      CLI,
      ...runArgs(scratch, () => {}),
    ]).done;
    expect([code, stderr]).toEqual([0, expect.stringMatching(/no undo.*disk.*full/)]);
  });
});

describe.skipIf(process.platform === "win32")("the CLI", () => {
  test("lists the changes, exits 3 for one that nobody approved, and undoes and redoes them", async () => {
    const scratch = useScratch({ "a.txt": "one\ntwo\n" });
    const sneak = async (agent) => [await agent.write("a.txt", "one\n2\n3\n"), agent.shell("echo x > b.txt")];
    expect(await cli(scratch, runArgs(scratch, sneak))).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(
        /b\.txt {2}new, \+1 {2}not approved\n.*a\.txt {2}\+2 −1 {2}approved\n.*another program may/,
      ),
    });
    const undone = await cli(scratch, ["undo"]);
    expect([undone.code, readdirSync(scratch.workspace), scratch.read("a.txt")]).toEqual([0, ["a.txt"], "one\ntwo\n"]);
    expect((await cli(scratch, ["undo"])).stdout).toContain("Nothing to undo");
    await cli(scratch, ["undo", /gatehouse undo (\w+)/.exec(undone.stdout)[1]]);
    scratch.write("b.txt", "mine");
    expect(await cli(scratch, ["undo"])).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("b.txt was left alone: it has changed since"),
    });
    expect((await cli(scratch, ["undo", "no-such-turn"])).code).toBe(2);
  });

  test("does not undo past a moved HEAD unless told to", async () => {
    const scratch = useRepository();
    await cli(
      scratch,
      runArgs(scratch, (agent) => agent.write("a", "x")),
    );
    asUser(scratch, "git add a; git commit -qm a");
    const git = describeTree(scratch.path(".git"));
    expect([await cli(scratch, ["undo"]), scratch.exists("a")]).toMatchObject([
      { code: 3, stderr: expect.stringContaining("HEAD has moved") },
      true,
    ]);
    expect([
      (await cli(scratch, ["undo", "--yes"])).code,
      scratch.exists("a"),
      describeTree(scratch.path(".git")),
    ]).toEqual([0, false, git]);
  });

  test("finishes an undo that was killed halfway", async () => {
    const scratch = useScratch(
      Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`src/${index + 1000}`, `${index}`])),
    );
    const before = describeTree(scratch.workspace);
    await cli(
      scratch,
      runArgs(scratch, (agent) => agent.shell("rm -r src; echo x > src")),
    );
    const { child, done } = startProgram(scratch, process.execPath, [CLI, "undo"]);
    for (const deadline = Date.now() + 20_000; !scratch.exists("src/1010") && Date.now() < deadline; );
    child.kill("SIGKILL");
    await done;
    expect([scratch.exists("src/1010"), scratch.exists("src/3999")]).toEqual([true, false]);
    expect([(await cli(scratch, ["undo"])).code, describeTree(scratch.workspace)]).toEqual([0, before]);
  });

  test("can undo a turn whose own process was killed", async () => {
    const scratch = useScratch({ a: "old" });
    const { child, done } = startProgram(scratch, process.execPath, [
      CLI,
      ...runArgs(scratch, (agent) => agent.write("a", "new").then(agent.cancelled)),
    ]);
    await expect.poll(() => scratch.read("a")).toBe("new");
    child.kill("SIGKILL");
    await done;
    expect([(await cli(scratch, ["undo"])).code, scratch.read("a")]).toEqual([0, "old"]);
  });
});
