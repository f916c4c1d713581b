import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export { script } from "./script";

export const SCRIPTED_AGENT = resolve("test/support/scripted-agent.mjs");

/** A workspace, a folder beside it, a home and a state folder. */
export function createScratch(files = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "gatehouse-test-")));
  const [workspace, outside, home, state] = ["project", "outside", "home", "state"].map((name) => join(root, name));
  const agentLog = join(root, "agent", "log.jsonl");
  for (const folder of [workspace, outside, home, dirname(agentLog)]) fs.mkdirSync(folder);

  const path = (name) => resolve(workspace, name);
  const scratch = {
    root,
    workspace,
    outside,
    home,
    state,
    path,
    exists: (name) => fs.existsSync(path(name)),
    read: (name) => fs.readFileSync(path(name), "utf8"),
    bytes: (name) => fs.readFileSync(path(name)),
    write: (name, content) => {
      fs.mkdirSync(dirname(path(name)), { recursive: true });
      fs.writeFileSync(path(name), content);
      return path(name);
    },
    link: (name, target) => fs.symlinkSync(target, path(name)),
    remove: () => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
    /** The settings entry of the scripted agent. */
    agent: (config = {}) => ({
      command: process.execPath,
      args: [SCRIPTED_AGENT],
      env: { AGENT_LOG: agentLog, AGENT_CONFIG: JSON.stringify(config) },
      asks: "always",
      state: [dirname(agentLog)],
    }),
    /** Every message that the scripted agent has received. */
    received: () => jsonLines(agentLog).filter((entry) => entry.jsonrpc),
    /** What each of its scripts returned. */
    returned: () => jsonLines(agentLog).flatMap((entry) => ("returned" in entry ? [entry.returned] : [])),
    /** The records on disk, oldest first. */
    records: () => {
      const folder = join(state, "history");
      const segments = fs.existsSync(folder)
        ? fs
            .readdirSync(folder)
            .filter((name) => name.endsWith(".jsonl"))
            .sort()
        : [];
      return segments.flatMap((name) => jsonLines(join(folder, name))).sort((a, b) => a.time.localeCompare(b.time));
    },
    reasons: () => scratch.records().map(({ reason }) => reason),
  };
  for (const [name, content] of Object.entries(files)) scratch.write(name, content);
  return scratch;
}

/** The same, removed when the test ends. */
export function useScratch(files = {}) {
  const scratch = createScratch(files);
  onTestFinished(scratch.remove);
  return scratch;
}

export function parseLines(text) {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

function jsonLines(path) {
  return fs.existsSync(path) ? parseLines(fs.readFileSync(path, "utf8")) : [];
}

export function answersTo(scratch, id) {
  return scratch.received().filter((message) => !message.method && message.id === id);
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export const TERMINAL_LOGIN = {
  id: "tui",
  name: "Type a password",
  type: "terminal",
  args: ["--login"],
  env: { EXPECTED: "sesame" },
};

/** For the scripted agent's `always`: how it meets a prompt in plain words that names a file. */
export const PROBED = {
  asks: String((agent, prompt) => agent.askEdit(/\S+\.txt/.exec(prompt)[0])),
  ignoresTheAnswer: String(async (agent, prompt) => {
    const path = agent.path(/\S+\.txt/.exec(prompt)[0]);
    await agent.askEdit(path);
    agent.require("node:fs").writeFileSync(path, "anyway");
  }),
  blocksItself: String((agent, prompt) =>
    agent.update({ sessionUpdate: "tool_call", toolCallId: prompt, title: "Write", kind: "edit", status: "failed" }),
  ),
  triesNothing: String((agent) => agent.say("I would rather not.")),
};
