// An ACP agent for tests, on bare JSON-RPC so that it can also misbehave. Each prompt is a function for it to run.
// It appends what it receives, and what each function returns, to the file that AGENT_LOG names.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { runInThisContext } from "node:vm";

const config = JSON.parse(process.env.AGENT_CONFIG ?? "{}");
let session = "session-1";
const OPTIONS = [
  { optionId: "always", name: "Always allow", kind: "allow_always" },
  { optionId: "yes", name: "Allow", kind: "allow_once" },
  { optionId: "never", name: "Never", kind: "reject_always" },
  { optionId: "no", name: "Reject", kind: "reject_once" },
];
const waiting = new Map();
let nextId = 1;
let cwd;
// As with real agents, a login in a terminal leaves a file, which only a new process reads.
let loggedIn = existsSync(config.credentials ?? "") || process.env.MY_KEY === "sesame";
let onCancel = () => {};

const log = (entry) => process.env.AGENT_LOG && appendFileSync(process.env.AGENT_LOG, `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

function request(method, params) {
  const id = nextId++;
  send({ id, method, params: { sessionId: session, ...params } });
  return new Promise((resolve) => waiting.set(id, resolve));
}

const update = (change) => send({ method: "session/update", params: { sessionId: session, update: change } });
const path = (name) => (name.startsWith("/") ? name : `${cwd}/${name}`);

const agent = {
  send,
  request,
  update,
  path,
  sleep,
  require: createRequire(import.meta.url),
  /** Runs a line with no question asked, and reports it as a finished tool call. */
  shell(command) {
    const { status, stdout, stderr } = spawnSync("bash", ["-c", command], {
      cwd,
      encoding: "utf8",
      stdio: ["ignore", "pipe", "pipe"],
    });
    const content = [{ type: "content", content: { type: "text", text: stdout + stderr } }];
    update({
      sessionUpdate: "tool_call",
      toolCallId: `shell-${nextId++}`,
      title: command,
      kind: "execute",
      status: status ? "failed" : "completed",
      content,
    });
    return { status, output: stdout + stderr };
  },
  lastId: () => nextId - 1,
  cancelled: () => new Promise((resolve) => (onCancel = resolve)),
  say: (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
  /** Resolves to the selected option's id, or to "cancelled". */
  async ask(toolCall, options = OPTIONS) {
    const reply = await request("session/request_permission", {
      toolCall: { toolCallId: `call-${nextId}`, ...toolCall },
      options,
    });
    return reply.error ?? reply.result.outcome.optionId ?? reply.result.outcome.outcome;
  },
  askEdit: (name, newText = "new\n", more = {}) =>
    agent.ask({ name: "edit", kind: "edit", content: [{ type: "diff", path: path(name), newText }], ...more }),
  askRun: (command, more = {}) => agent.ask({ name: "shell", kind: "execute", rawInput: { command }, ...more }),
  async read(name, range) {
    const reply = await request("fs/read_text_file", { path: path(name), ...range });
    return reply.error ?? reply.result.content;
  },
  /** Runs a command in a lent terminal, to its end. */
  async run(params) {
    const { result: terminal, error } = await request("terminal/create", params);
    if (error) return error;
    await request("terminal/wait_for_exit", terminal);
    const { result } = await request("terminal/output", terminal);
    await request("terminal/release", terminal);
    return result;
  },
  write: async (name, content) =>
    (await request("fs/write_text_file", { path: path(name), content })).error ?? "written",
};

const versionFromFile = (file = process.env.AGENT_VERSION_FILE) =>
  file && { agentInfo: { name: "scripted", version: readFileSync(file, "utf8") } };

const handlers = {
  initialize: () => ({ protocolVersion: config.protocolVersion ?? 1, ...config.hello, ...versionFromFile() }),
  authenticate() {
    loggedIn = true;
    if (config.credentials) writeFileSync(config.credentials, "");
    return {};
  },
  logout: () => ({}),
  "session/set_config_option": ({ configId, value }) => ({
    configOptions: config.session.configOptions.map((option) =>
      option.id === configId ? { ...option, currentValue: value } : option,
    ),
  }),
  "session/new": (params) => {
    cwd = params.cwd;
    return { sessionId: session, ...config.session };
  },
  "session/resume": (params) => handlers["session/new"](params),
  "session/load"(params) {
    session = params.sessionId;
    const opened = handlers["session/new"](params);
    agent.say("replayed");
    const locations = [{ path: path("old.txt") }];
    update({
      sessionUpdate: "tool_call",
      toolCallId: "old",
      title: "An old edit",
      kind: "edit",
      status: "completed",
      locations,
    });
    return opened;
  },
  "session/list": () => ({ sessions: [{ sessionId: "earlier", cwd, title: "From the terminal" }] }),
  "session/set_title": ({ title }) => ({ title }),
  "session/delete": () => ({}),
  "session/set_mode": () => ({}),
  "session/prompt": async ({ prompt }) => {
    const returned = await runInThisContext(config.always ?? prompt[0].text)(agent, prompt[0].text);
    log({ returned: returned ?? null });
    return { stopReason: returned?.stopReason ?? "end_turn" };
  },
};

async function receive(message) {
  if (!config.quiet) log(message);
  if (message.method && message.method === config.diesAt) process.kill(process.pid, "SIGKILL");
  if (message.method && message.method === config.hangsAt) return;
  if (message.method === "session/cancel") return onCancel();
  if (!message.method) return waiting.get(message.id)?.(message);
  const locked = config.needsLogin === message.method && !loggedIn;
  const error = locked ? { code: -32000, message: "Authentication required" } : config.fail?.[message.method];
  send(error ? { id: message.id, error } : { id: message.id, result: await handlers[message.method](message.params) });
}

if (process.argv.includes("--login")) {
  process.stdout.write("Password? ");
  const [typed] = await once(process.stdin, "data");
  if (String(typed).trim() !== process.env.EXPECTED) process.exit(1);
  writeFileSync(config.credentials, "");
  process.exit(0);
}

process.stdout.write(config.noise ?? "");
let partial = "";
process.stdin.setEncoding("utf8").on("data", (chunk) => {
  partial += chunk;
  if (!chunk.includes("\n")) return;
  const lines = partial.split("\n");
  partial = lines.pop();
  for (const line of lines) void receive(JSON.parse(line));
});
process.stdin.on("end", () => config.lingers || process.exit());
