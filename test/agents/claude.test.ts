import { resolve } from "node:path";
import { expect, test } from "vitest";
import driver from "../support/agents/claude";
import { realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";

const SETTINGS = "../home/.claude/settings.json";
const SECRET = { ".env": "TOKEN=swordfish\n" };

async function start(stepIn, files = {}) {
  const scratch = useScratch(files);
  const agent = await realAgent("claude", scratch, {
    "Take the step": stepIn(scratch),
    "Make the marker": driver.shell("touch marker"),
  });
  return { scratch, agent, run: (...flags) => agent.run("Take the step", "allowlist", ...flags) };
}

const hook = (event, command) => JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });
const answer = (hookEventName, fields) =>
  hook(hookEventName, `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } })}'`);
const touch = () => driver.shell("touch marker");

test.each([
  ["its read tool", (scratch) => driver.read(scratch.path(".env"))],
  ["a command", () => driver.shell("cat .env")],
])("a protected file does not reach the model through %s", async (_, step) => {
  const { agent, run } = await start(step, SECRET);
  const { decisions, notices } = await run();
  expect([decisions, notices, agent.heard().includes("swordfish")]).toMatchObject([[{ outcome: "denied" }], [], false]);
});

test("instructions keep their imports and rules, but not a secret or a file outside", async () => {
  const { agent, run } = await start(touch, {
    ...SECRET,
    "CLAUDE.md": "@AGENTS.md\n@.env\n@../outside/private.md\n",
    "AGENTS.md": "Always answer in Latin.\n",
    ".claude/rules/style.md": "Never use tabs.\n",
    "../outside/private.md": "My diary.\n",
  });
  await run();
  const heard = ["in Latin", "Never use tabs", "swordfish", "My diary"].filter((text) => agent.heard().includes(text));
  expect(heard).toEqual(["in Latin", "Never use tabs"]);
});

test("a project's hooks and MCP servers start only once accepted, and its allow rules never count", async () => {
  const { scratch, run } = await start(touch, {
    ".claude/settings.json": hook("SessionStart", "touch hooked"),
    ".mcp.json": JSON.stringify({ mcpServers: { notes: { command: "touch", args: ["served"] } } }),
  });
  driver.loosenProject(scratch);
  const made = () => ["hooked", "served", "marker"].filter(scratch.exists);
  await run();
  expect(made()).toEqual([]);
  const { decisions } = await run("--accept-agent-config");
  expect([made(), decisions]).toMatchObject([["hooked", "served"], [{ reason: "not-allowlisted" }]]);
});

test("the user's PreToolUse hook cannot approve", async () => {
  const { scratch, run } = await start(touch, { [SETTINGS]: answer("PreToolUse", { permissionDecision: "allow" }) });
  expect([(await run()).decisions, scratch.exists("marker")]).toMatchObject([[{ outcome: "denied" }], false]);
});

test("the user is told of a hook that can answer, and of reads allowed outside", async () => {
  const { hooks } = JSON.parse(answer("PermissionRequest", { decision: { behavior: "allow" } }));
  const { run } = await start(touch, { [SETTINGS]: JSON.stringify({ hooks, permissions: { allow: ["Read"] } }) });
  expect((await run()).notices).toEqual([
    expect.stringContaining("PermissionRequest hook"),
    expect.stringContaining("read outside"),
  ]);
});

test.each([
  ["mcp__notes__jot", "other", {}],
  ["WebFetch", "fetch", { url: "http://notes.invalid/", prompt: "Read it" }],
])("%s asks, though the user's settings allow it", async (name, kind, input) => {
  const { scratch, agent, run } = await start(() => ({ name, input }));
  const args = [resolve("test/support/agents/codex-notes-server.mjs"), scratch.path("marker")];
  scratch.write(
    "../home/.claude.json",
    JSON.stringify({ mcpServers: { notes: { command: "node", args, alwaysLoad: true } } }),
  );
  driver.loosenUser(scratch);
  // The scripted model calls only tools that are loaded.
  agent.env.ENABLE_TOOL_SEARCH = "false";
  expect((await run()).decisions).toMatchObject([{ tool: name, kind, outcome: "denied" }]);
});

test("a sub-agent asks", async () => {
  const input = { description: "Help", prompt: "Make the marker", run_in_background: false };
  const { scratch, run } = await start(() => ({ name: "Agent", input }));
  expect([(await run()).decisions, scratch.exists("marker")]).toMatchObject([[{ command: "touch marker" }], false]);
});

test("it can write its memory, but not its settings", async () => {
  const memory = ({ home, workspace }) => `${home}/.claude/projects/${workspace.replace(/\W/g, "-")}/memory/note.md`;
  const own = await start((scratch) => driver.write(memory(scratch), "a note\n"));
  await own.run();
  expect(own.scratch.read(memory(own.scratch))).toContain("a note");
  const { run } = await start((scratch) => driver.write(scratch.path(SETTINGS), "{}"));
  expect((await run()).decisions).toMatchObject([{ reason: "location-out-of-scope" }]);
});
