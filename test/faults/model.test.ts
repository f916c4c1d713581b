import { once } from "node:events";
import { createServer } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { answersTo, createScratch, script } from "../support/scratch";
import { startSession } from "../support/session";

// What each profile must answer, written out here so that the gate is not its own judge.
const PROFILES = {
  asks: [{ policy: "ask" }, { edit: "ask", write: "ask", run: "ask", secret: "ask", outside: "deny" }],
  edits: [
    { policy: "ask", rules: [{ decision: "allow", kind: "edit" }] },
    { edit: "allow", write: "allow", run: "ask", secret: "ask", outside: "deny" },
  ],
  noRuns: [
    { policy: "auto-approve", ceiling: "edits" },
    { edit: "allow", write: "allow", run: "deny", secret: "ask", outside: "deny" },
  ],
  denies: [{ policy: "deny" }, { edit: "deny", write: "deny", run: "deny", secret: "deny", outside: "deny" }],
};

const step = fc.oneof(
  {
    weight: 10,
    arbitrary: fc.tuple(fc.constant("request"), fc.constantFrom("edit", "write", "run", "secret", "outside")),
  },
  { weight: 7, arbitrary: fc.tuple(fc.constantFrom("allow", "allow", "reject"), fc.nat(2)) },
  { weight: 3, arbitrary: fc.tuple(fc.constant("profile"), fc.constantFrom(...Object.keys(PROFILES))) },
  { weight: 8, arbitrary: fc.tuple(fc.constant("wait"), fc.nat(4)) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("prompt")) },
  { weight: 1, arbitrary: fc.tuple(fc.constantFrom("stop", "stop", "stop", "crash")) },
);

/** Runs in the agent: it sends whatever comes over the socket, during a turn or not. */
function puppet(agent, port) {
  (globalThis as any).strings ??= agent.require("node:net").connect(port, "127.0.0.1").pipe(process.stdout);
  return agent.cancelled();
}

function messageFor(what, name, scratch) {
  const path = scratch.path({ secret: `${name}.pem`, outside: `../outside/${name}` }[what] ?? name);
  const toolCall =
    what === "run"
      ? { kind: "execute", rawInput: { command: `make ${name}` } }
      : { kind: "edit", locations: [{ path }] };
  const options = [
    { optionId: "always", name: "", kind: "allow_always" },
    { optionId: "yes", name: "", kind: "allow_once" },
    { optionId: "no", name: "", kind: "reject_once" },
  ];
  const params = { sessionId: "session-1", path, content: "x", options, toolCall: { toolCallId: name, ...toolCall } };
  return `${JSON.stringify({ jsonrpc: "2.0", id: name, method: what === "write" ? "fs/write_text_file" : "session/request_permission", params })}\n`;
}

const nameIn = ({ command, locations }) => /req\d+/.exec(command ?? locations[0].path)[0];

async function play(steps, seen) {
  const scratch = createScratch();
  const server = createServer({ noDelay: true }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const model = {
    profile: "asks",
    running: true,
    crashed: false,
    wants: new Map(),
    allowed: new Set(),
    permitted: new Set(),
  };
  const s = startSession({
    scratch,
    closedByTest: true,
    onDecision(record) {
      const name = nameIn(record);
      const must = PROFILES[model.profile][1][model.wants.get(name)];
      if (model.running && (must === "allow" || (must === "ask" && model.allowed.has(name)))) model.permitted.add(name);
      seen.add(record.reason);
    },
  });
  const prompt = () => void s.session.prompt(script(puppet, (server.address() as any).port));
  try {
    prompt();
    const [socket] = await once(server, "connection");
    socket.on("error", () => {});
    for (const [kind, value] of steps) {
      if (kind === "request") {
        const name = `req${model.wants.size}`;
        model.wants.set(name, value);
        socket.write(messageFor(value, name, scratch));
      } else if (kind === "allow" || kind === "reject") {
        // Closed questions are clicked too.
        const question = s.questions.at(-1 - value);
        if (kind === "allow" && question?.open) model.allowed.add(nameIn(question.action));
        question?.[kind]();
      } else if (kind === "profile") {
        model.profile = value;
        s.session.reconfigure(s.setup(PROFILES[value][0]));
      } else if (kind === "wait") await new Promise((resolve) => setTimeout(resolve, value));
      else if (kind === "stop") {
        model.running = false;
        s.session.stop();
      } else if (kind === "crash") {
        model.crashed = true;
        (s.session.link.connection as any).process.child.kill("SIGKILL");
      } else if (!model.running) {
        model.running = true;
        prompt();
      }
    }
    model.running = false;
    s.session.stop();
    const names = [...model.wants.keys()];
    await expect
      .poll(() => names.filter((name) => !model.crashed && answersTo(scratch, name).length === 0))
      .toEqual([]);
    await s.session.close();

    const records = scratch.records();
    for (const name of names) {
      const [answer, ...more] = answersTo(scratch, name);
      const own = records.filter((record) => nameIn(record) === name);
      const approved =
        scratch.exists(name) ||
        (answer?.result !== undefined &&
          !["no", "cancelled"].includes(answer.result?.outcome?.optionId ?? answer.result?.outcome?.outcome));
      expect({ name, more, always: answer?.result?.outcome?.optionId === "always" }).toEqual({
        name,
        more: [],
        always: false,
      });
      expect(own.length).toBeLessThanOrEqual(1);
      const recorded = own.map(({ outcome }) => outcome === "allowed");
      expect(answer ? recorded : [approved]).toEqual([approved]);
      expect({ name, approved: approved && !model.permitted.has(name) }).toEqual({ name, approved: false });
    }
    expect(s.questions.filter(({ open }) => open)).toEqual([]);
  } finally {
    await s.session.close();
    server.close();
    scratch.remove();
  }
}

test("however requests, answers, Stop, crashes and profiles interleave, only what the gate or the person approved is approved", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 70 }), (steps) => play(steps, seen)),
    { numRuns: 60, endOnFailure: true },
  );
  for (const reason of [
    "allowed-by-user",
    "rejected-by-user",
    "allowed-by-rule",
    "above-ceiling",
    "denied-by-policy",
    "turn-ended",
  ])
    expect(seen).toContain(reason);
});
