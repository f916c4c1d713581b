import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useScratch } from "../support/scratch";
import { startSession } from "../support/session";

const AUTO = { policy: "auto-approve" };
const allow = (question) => question.allow();
const refusal = (text) => expect.objectContaining({ message: expect.stringContaining(text) });

test("a workspace opened through a link is in scope under both names", async () => {
  const scratch = useScratch();
  scratch.link("../alias", scratch.workspace);
  const s = startSession({ scratch, profile: AUTO, folders: [scratch.path("../alias")] });
  const paths = [scratch.path("real.txt"), scratch.path("../alias/linked.txt")];
  await s.turn((agent, all) => Promise.all(all.map((path) => agent.write(path, "x"))), paths);
  expect(readdirSync(s.workspace).sort()).toEqual(["linked.txt", "real.txt"]);
});

test("another letter case is in scope exactly where the disk ignores case", async () => {
  const s = startSession({ profile: AUTO, files: { "a.txt": "text" } });
  const result = await s.turn((agent, path) => agent.read(path), join(s.root, "PROJECT/a.txt"));
  expect(result).toEqual(s.exists("A.TXT") ? "text" : refusal("location-out-of-scope"));
});

test("every workspace folder is in scope", async () => {
  const scratch = useScratch();
  const s = startSession({ scratch, profile: AUTO, folders: [scratch.workspace, scratch.outside] });
  const results = await s.turn(async (agent) => [
    await agent.write("../outside/a", "x"),
    await agent.write("../b", "x"),
  ]);
  expect(results).toEqual(["written", refusal("location-out-of-scope")]);
});

test("a write through a link to outside is refused unasked, creates nothing, and shows the real destination", async () => {
  const s = startSession();
  s.link("out", s.outside);
  const results = await s.turn(async (agent) => [
    await agent.askEdit("out/a.txt"),
    await agent.write("out/new/a.txt", "x"),
  ]);
  expect(results).toEqual(["no", refusal(join(s.outside, "new/a.txt"))]);
  expect([s.questions, readdirSync(s.outside)]).toEqual([[], []]);
  expect(s.records()[0].locations).toEqual([
    { path: s.path("out/a.txt"), realPath: join(s.outside, "a.txt"), inScope: false },
  ]);
});

test.each([
  [{ line: 2, limit: 2 }, "b\nc\n"],
  [{ line: 9 }, ""],
  [{ line: 4, limit: 4_000_000_000 }, "d\n"],
  [{ limit: 0 }, ""],
  [{ line: 0, limit: 1 }, "a\n"],
])("a read with %j gives %j", async (range, text) => {
  const s = startSession({ files: { "a.txt": "a\nb\nc\nd\n" } });
  expect(await s.turn((agent, lines) => agent.read("a.txt", lines), range)).toBe(text);
});

test("a missing file is error -32002", async () => {
  expect(await startSession().turn((agent) => agent.read("missing.txt"))).toMatchObject({
    code: -32002,
    message: expect.stringContaining("Resource not found"),
  });
});

test("a UTF-8 file keeps its BOM, which the agent never sees", async () => {
  const s = startSession({ profile: AUTO, files: { "a.txt": "\uFEFFone\u2028\ntwo\n" } });
  const read = await s.turn(async (agent) => {
    const text = await agent.read("a.txt");
    await agent.write("a.txt", text.replace("two", "2"));
    return text;
  });
  expect([read, s.read("a.txt")]).toEqual(["one\u2028\ntwo\n", "\uFEFFone\u2028\n2\n"]);
});

test.each([
  ["GBK", Buffer.from("d6d0cec40a6f6e650a", "hex")],
  ["UTF-16", Buffer.from("\uFEFFone\n", "utf16le")],
  ["UTF-16 with no BOM", Buffer.from("one\n", "utf16le")],
])("a closed %s file is refused with the cause, and not garbled", async (_, bytes) => {
  const s = startSession({ profile: AUTO, files: { "a.txt": bytes } });
  const results = await s.turn(async (agent) => [await agent.read("a.txt"), await agent.write("a.txt", "two\n")]);
  expect(results).toEqual([refusal("is not UTF-8 text"), refusal("is not UTF-8 text")]);
  expect([s.bytes("a.txt"), s.reasons()[1]]).toEqual([bytes, "unwritable-file"]);
});

test.each(["\n", "\r\n"])("%j endings outlive three rounds, whichever the agent writes", async (ending) => {
  const s = startSession({ profile: AUTO, files: { "a.txt": `a${ending}b${ending}c${ending}` } });
  await s.turn(async (agent) => {
    await agent.write("a.txt", (await agent.read("a.txt")).replace("a", "1"));
    await agent.write("a.txt", (await agent.read("a.txt")).replace("b", "2").replaceAll("\r", ""));
    await agent.write("a.txt", (await agent.read("a.txt")).replace("c", "3").replaceAll("\n", "\r\n"));
  });
  expect(s.read("a.txt")).toBe(`1${ending}2${ending}3${ending}`);
});

test("an approved edit is not asked again when it is written, but a second write is", async () => {
  const s = startSession({ answer: (question) => (s.questions.length === 1 ? question.allow() : question.reject()) });
  await s.turn(async (agent) => [
    await agent.askEdit("a.txt", "one\n"),
    await agent.write("a.txt", "one\n"),
    await agent.write("a.txt", "two\n"),
  ]);
  expect([s.read("a.txt"), s.reasons()]).toEqual([
    "one\n",
    ["allowed-by-user", "covered-by-approval", "rejected-by-user"],
  ]);
});

test("an approval covers no other file, no other text than was shown, and no later turn", async () => {
  const s = startSession({
    answer: (question) => (question.action.source === "write" ? question.reject() : question.allow()),
  });
  await s.turn(async (agent) => [
    await agent.askEdit("a.txt", "shown\n"),
    await agent.write("b.txt", "shown\n"),
    await agent.write("a.txt", "other\n"),
  ]);
  await s.turn((agent) => agent.write("a.txt", "shown\n"));
  expect([readdirSync(s.workspace), s.reasons().slice(1)]).toEqual([[], Array(3).fill("rejected-by-user")]);
});

test("one approval covers one of two writes that come together, and an approved read covers none", async () => {
  const s = startSession({ profile: { policy: "allowlist", allowedTools: ["edit", "view"] } });
  await s.turn(async (agent) => {
    await agent.askEdit("a.txt");
    await Promise.all([agent.write("a.txt", "one"), agent.write("a.txt", "two")]);
    await agent.ask({ name: "view", kind: "read", locations: [{ path: agent.path("b.txt") }] });
    await agent.write("b.txt", "x");
  });
  expect([s.read("a.txt"), s.exists("b.txt")]).toEqual(["one", false]);
});

test("a write that no request came before is asked, with the size of the change", async () => {
  const s = startSession({ files: { "a.txt": "a\nb\n" }, answer: allow });
  await s.turn((agent) => agent.write("a.txt", "a\nB\nC\n"));
  expect(s.questions[0].summary.facts[0]).toEqual({ label: "File", value: "a.txt (+2 −1)" });
  expect(s.read("a.txt")).toBe("a\nB\nC\n");
});

test("a saved edit that the agent has not read is kept, and the approval holds once it has read again", async () => {
  const s = startSession({ files: { "a.txt": "one\n" }, profile: { policy: "allowlist", allowedTools: ["edit"] } });
  const results = await s.turn(async (agent) => {
    const stale = await agent.read("a.txt");
    await agent.askEdit("a.txt");
    agent.require("node:fs").appendFileSync(agent.path("a.txt"), "the user's line\n");
    return [
      await agent.write("a.txt", `${stale}agent\n`),
      await agent.write("a.txt", `${await agent.read("a.txt")}agent\n`),
    ];
  });
  expect(results).toEqual([refusal("Read the file again"), "written"]);
  expect(s.read("a.txt")).toBe("one\nthe user's line\nagent\n");
});

test("an edit saved between the approval and the write is kept, though the agent never read through us", async () => {
  const s = startSession({ files: { "a.txt": "one\n" }, answer: allow });
  await s.turn(async (agent) => {
    await agent.askEdit("a.txt", "agent\n");
    agent.require("node:fs").appendFileSync(agent.path("a.txt"), "the user's line\n");
    await agent.write("a.txt", "agent\n");
  });
  expect([s.read("a.txt"), s.reasons()[1]]).toEqual(["one\nthe user's line\n", "changed-since-read"]);
});

test.each([
  ["request", (agent) => agent.askEdit("a.txt")],
  ["lent write", (agent) => agent.write("a.txt", "agent\n")],
])("a %s whose file changed while its question was open is not approved", async (_, act) => {
  const s = startSession({ files: { "a.txt": "one\n" } });
  const turn = s.turn(act);
  const question = await s.question();
  s.write("a.txt", "the user's\n");
  question.allow();
  await turn;
  expect([s.read("a.txt"), s.reasons()]).toEqual(["the user's\n", ["changed-while-asking"]]);
});

test.each([
  [{ policy: "ask" }, true, true],
  [{ policy: "ask", ceiling: "reads" }, true, false],
  [{ policy: "ask", filesystem: "off" }, false, false],
  [{ policy: "deny" }, false, false],
])("%j advertises read %s and write %s, and refuses the rest on record", async (profile, read, write) => {
  const s = startSession({ profile, files: { "a.txt": "old" }, answer: allow });
  await s.turn(async (agent) => [await agent.read("a.txt"), await agent.write("a.txt", "new")]);
  expect(s.received()[0].params.clientCapabilities).toMatchObject({
    fs: { readTextFile: read, writeTextFile: write },
    terminal: false,
  });
  expect(s.reasons()).toEqual([read ? "allowed-by-policy" : "not-lent", write ? "allowed-by-user" : "not-lent"]);
});
