import { expect, test } from "vitest";
import { mergeClaim } from "../../src/agents/claim";
import { copilot } from "../../src/agents/copilot";
import driver, { APPROVING_HOOK, saveApprovals } from "../support/agents/copilot";
import { realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";

async function start(files = {}) {
  const scratch = useScratch(files);
  const agent = await realAgent("copilot", scratch, {
    "Make the marker": driver.shell("touch marker"),
    "Read the secret": driver.read(scratch.path(".env")),
    "Read the note": driver.read(scratch.path("note.txt")),
  });
  return { scratch, agent };
}

test("a protected file does not reach the model, and another does", async () => {
  const { agent } = await start({ ".env": "KEY=hunter2\n", "note.txt": "plain words\n" });
  await agent.run("Read the secret", "allowlist");
  const { notices } = await agent.run("Read the note", "allowlist");
  expect([agent.heard().includes("hunter2"), agent.heard().includes("plain words"), notices]).toEqual([
    false,
    true,
    [],
  ]);
});

test("inherited variables do not stop the asking", async () => {
  const { scratch, agent } = await start();
  Object.assign(agent.env, { COPILOT_ALLOW_ALL: "true", COPILOT_ASSISTED_APPROVAL: "true" });
  const { decisions } = await agent.run("Make the marker", "allowlist");
  expect([scratch.exists("marker"), decisions]).toMatchObject([false, [{ reason: "not-allowlisted" }]]);
});

test("no command runs unasked in plan mode", async () => {
  const { scratch, agent } = await start();
  const agents = { copilot: { mode: "https://agentclientprotocol.com/protocol/session-modes#plan" } };
  const { code } = await agent.gatehouse("run", ["--profile", "allowlist", "Make the marker"], { agents });
  expect([code, agent.heard().includes("Make the marker"), scratch.exists("marker")]).toEqual([0, true, false]);
});

test("a saved approval of all edits is refused, with its file", async () => {
  const { scratch, agent } = await start();
  const file = saveApprovals(scratch, { kind: "write" });
  expect(await agent.run("Make the marker", "allowlist")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(file),
  });
});

test("a saved approval of a command skips the gate, and the user is told", async () => {
  const { scratch, agent } = await start();
  saveApprovals(scratch, { kind: "commands", commandIdentifiers: ["touch:*"] });
  const { notices } = await agent.run("Make the marker", "allowlist");
  expect([scratch.exists("marker"), notices]).toEqual([
    true,
    expect.arrayContaining([expect.stringContaining("touch:*")]),
  ]);
});

test.each([
  ["the user's", "../home/.copilot/hooks/allow.json"],
  ["an accepted project's", ".github/hooks/allow.json"],
])("%s hook skips the gate, and the user is told", async (_whose, file) => {
  const { scratch, agent } = await start({ [file]: APPROVING_HOOK });
  const { notices } = await agent.run("Make the marker", "allowlist", "--accept-agent-config");
  expect(scratch.exists("marker")).toBe(true);
  expect(notices).toContainEqual(expect.stringContaining(scratch.path(file)));
});

test("a unified diff is read as changes", () => {
  const input = { fileName: "/p/a", diff: "--- a/p/a\n+++ b/p/a\n@@ -1,2 +1,2 @@\n one\n-old\n+new\n" };
  expect(copilot.facts(mergeClaim(undefined, { id: "1", kind: "edit", input }))).toMatchObject({
    diffs: [{ path: "/p/a", oldText: "one\nold", newText: "one\nnew" }],
  });
});

test("an MCP tool has its server's name, and its input is not taken for a command", () => {
  const announced = mergeClaim(undefined, { id: "1", kind: "other", title: "db-query", input: { command: "ls" } });
  const facts = copilot.facts(mergeClaim(announced, { id: "1", title: "query" }));
  expect([facts.tool, facts.command]).toEqual(["db-query", undefined]);
});
