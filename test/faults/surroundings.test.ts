import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { CLI, settingsFile, startProgram } from "../support/cli";
import { isAlive, script, useScratch } from "../support/scratch";
import { startSession } from "../support/session";

const posix = process.platform !== "win32";

test.runIf(posix)(
  "a huge file, a folder, a device and a pipe are each refused by name, and nothing waits",
  async () => {
    const s = startSession({
      files: { huge: "", "folder/a": "" },
      profile: { policy: "auto-approve", writable: ["/dev"] },
    });
    truncateSync(s.path("huge"), 2 ** 36);
    execFileSync("mkfifo", [s.path("pipe")]);
    const messages = await s.turn(async (agent) => {
      const all = [];
      for (const name of ["huge", "folder", "/dev/zero", "pipe"])
        all.push([(await agent.read(name)).message, (await agent.write(name, "x")).message]);
      return all;
    });
    expect(messages).toEqual(
      ["over the limit of 16 MB", "is a folder", "not a regular file", "not a regular file"].map((cause) =>
        Array(2).fill(expect.stringContaining(cause)),
      ),
    );
  },
);

test.runIf(posix)(
  "a workspace folder that is deleted during a turn stays deleted, and the person is told",
  async () => {
    const s = startSession({
      files: { "a.txt": "old\n" },
      snapshots: true,
      answer: (question) => (rmSync(s.workspace, { recursive: true, force: true }), question.allow()),
    });
    const answers = await s.turn(async (agent) => [
      await agent.askEdit("a.txt"),
      await agent.write("b.txt", "x"),
      await agent.read("a.txt"),
    ]);
    expect(answers).toMatchObject(["no", { message: expect.stringContaining("is gone") }, { code: -32002 }]);
    expect([existsSync(s.workspace), s.records().length > 2]).toEqual([false, true]);
    expect(JSON.stringify(s.session.transcript.entries)).toMatch(/"after":null,"cause":"unapproved"/);
  },
);

test("a folder that leaves the workspace, and a profile that changes, bind the questions that are open", async () => {
  const scratch = useScratch();
  const s = startSession({ scratch, folders: [scratch.workspace, scratch.outside] });
  const turn = s.turn((agent) =>
    Promise.all([agent.askEdit("../outside/a"), agent.askRun("make"), agent.askEdit("b"), agent.askEdit("c")]),
  );
  await s.question(3);
  const setup = (profile) => ({ ...s.setup(profile), folders: [scratch.workspace] });
  s.session.reconfigure(setup({ policy: "ask", ceiling: "edits", rules: [{ decision: "allow", path: "b" }] }));
  expect(() => s.session.reconfigure({ ...setup({ policy: "auto-approve" }), folders: [] })).toThrow(
    "No folder is open",
  );
  await expect.poll(() => s.questions.filter(({ open }) => open)).toHaveLength(1);
  for (const question of s.questions) question.allow();
  expect(await turn).toEqual(["no", "no", "yes", "yes"]);
  expect(s.reasons().sort()).toEqual(["above-ceiling", "allowed-by-rule", "allowed-by-user", "location-out-of-scope"]);
});

function runArgs(scratch, sandbox, fn) {
  const profiles = { mine: { policy: "auto-approve", sandbox, terminal: { enabled: true } } };
  const settings = settingsFile(scratch, { agents: { a: scratch.agent({ lingers: true }) }, profiles });
  return [CLI, "run", "--agent", "a", "--profile", "mine", "--settings", settings, script(fn)];
}

test.runIf(posix).each(["off", "auto"])(
  "a host that is killed leaves no agent and no lent command running, with the sandbox %s",
  async (sandbox) => {
    const scratch = useScratch();
    // Process ids differ inside the sandbox, so each process is known by the file that it keeps writing.
    const busy = async (agent) => {
      const beat = (name) => `trap '' TERM HUP; for beat in $(seq 2000); do echo >> ${name}; sleep 0.05; done`;
      agent.require("node:child_process").spawn("sh", ["-c", beat("child")], { stdio: "ignore" });
      await agent.request("terminal/create", { command: "sh", args: ["-c", beat("lent")] });
      await agent.cancelled();
    };
    const { child, done } = startProgram(scratch, process.execPath, runArgs(scratch, sandbox, busy));
    await expect.poll(() => ["child", "lent"].every(scratch.exists)).toBe(true);
    child.kill("SIGKILL");
    await done;
    const beats = () => scratch.read("child") + scratch.read("lent");
    await expect
      .poll(async () => {
        const before = beats();
        await new Promise((resolve) => setTimeout(resolve, 500));
        return beats() === before;
      })
      .toBe(true);
    expect([scratch.reasons(), isAlive(child.pid)]).toEqual([["allowed-by-policy"], false]);
  },
);

const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;

/** Runs the CLI with its state on a real file system of its own. */
function runOn(scratch, mount, sandbox, fn) {
  const line = `mkdir -p "$GATEHOUSE_HOME" && mount -t tmpfs -o ${mount} tmpfs "$GATEHOUSE_HOME" && "$@"; code=$?; cat "$GATEHOUSE_HOME"/history/*.jsonl > ../kept 2>/dev/null; exit $code`;
  return startProgram(scratch, "unshare", [
    "-rm",
    "sh",
    "-c",
    line,
    "sh",
    process.execPath,
    ...runArgs(scratch, sandbox, fn),
  ]).done;
}

test.runIf(canMount)(
  "when the state's disk fills up, every approval is still on record, and the rest is refused with the cause",
  async () => {
    const scratch = useScratch();
    const many = async (agent) => {
      const answers = [];
      for (let index = 0; index < 200; index++) answers.push(await agent.askEdit(`${index}.txt`));
      return answers;
    };
    const { code, stderr } = await runOn(scratch, "size=64k", "off", many);
    const [answers] = scratch.returned();
    const approved = answers.filter((answer) => answer === "yes").length;
    expect([code, approved > 10, answers.at(-1), answers.length]).toEqual([0, true, "no", 200]);
    expect(scratch.read("../kept").match(/"outcome":"allowed".*\}\n/g)).toHaveLength(approved);
    expect(stderr.match(/could not be recorded.*no space left/g)).toHaveLength(1);
  },
);

test.runIf(canMount)(
  "with a read-only state folder nothing is approved, and a sandboxed start is refused with the fix",
  async () => {
    const scratch = useScratch();
    const write = (agent) => agent.write("a.txt", "x");
    const open = await runOn(scratch, "ro", "off", write);
    expect([open.stderr, scratch.exists("a.txt")]).toEqual([
      expect.stringContaining("Nothing is approved until"),
      false,
    ]);
    expect(await runOn(scratch, "ro", "required", write)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/can be written.*GATEHOUSE_HOME/),
    });
  },
);
