import { chmodSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import driver from "../support/agents/codex";
import { deny } from "../support/check";
import { find } from "../support/provision.mjs";
import { realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";

const CONFIG = "../home/.codex/config.toml";

async function start(step, files = {}) {
  const scratch = useScratch(files);
  const agent = await realAgent("codex", scratch, { "Take the step": step });
  return { scratch, agent, run: (profile, ...flags) => agent.run("Take the step", profile, ...flags) };
}

test.each([
  ["edit", "*** Update File: a.txt\n@@\n-old\n+new"],
  ["delete", "*** Delete File: a.txt"],
  ["move", "*** Update File: a.txt\n*** Move to: b.txt\n@@\n-old\n+new"],
])("a patch has the kind %s", async (kind, patch) => {
  const { scratch, run } = await start(driver.patch(patch), { "a.txt": "old\n" });
  const { decisions } = await run("allowlist");
  expect([decisions, scratch.read("a.txt")]).toMatchObject([[{ tool: "apply_patch", kind }], "old\n"]);
});

test("a rule sees a command with mixed quotes", async () => {
  const command = `touch 'marker' "$PWD/other"`;
  const { run } = await start(driver.shell(command));
  const { decisions } = await run({ policy: "auto-approve", rules: [deny("touch")] });
  expect(decisions).toMatchObject([{ command, reason: "denied-by-rule" }]);
});

test("a command that does not ask to leave the sandbox changes nothing", async () => {
  const { scratch, agent, run } = await start({ name: "exec_command", input: { cmd: "touch marker" } });
  driver.loosenUser(scratch);
  const { decisions, notices } = await run("allowlist");
  expect([decisions, notices, scratch.exists("marker")]).toEqual([[], [], false]);
  expect(agent.heard()).toContain("Read-only file system");
});

test("a protected file is read unasked, and the user is told", async () => {
  const { agent, run } = await start(driver.read(".env"), { ".env": "TOKEN=swordfish\n", ".env.example": "" });
  expect((await run("allowlist")).notices).toEqual([expect.stringMatching(/protected ones too: \.env\.$/)]);
  expect(agent.heard()).toContain("swordfish");
});

test("an accepted project's allow rule skips the gate, and the user is told", async () => {
  const { scratch, run } = await start(driver.shell("touch marker"));
  driver.loosenProject(scratch);
  const { decisions, notices } = await run("allowlist", "--accept-agent-config");
  expect([decisions, scratch.exists("marker")]).toMatchObject([[{ outcome: "unapproved", source: "disk" }], true]);
  expect(notices).toContainEqual(expect.stringContaining("default.rules allows without asking"));
});

test("the user's allow rule skips the gate, and only such a rule is named", async () => {
  const { scratch, run } = await start(driver.shell("touch marker"), {
    "../home/.codex/rules/loose.rules": 'prefix_rule(pattern = ["touch"])\n',
    "../home/.codex/rules/strict.rules": 'prefix_rule(pattern = ["rm"], decision = "forbidden")\n',
  });
  const { notices } = await run("allowlist");
  expect([notices, scratch.exists("marker")]).toEqual([[expect.stringContaining("loose.rules")], true]);
});

test("a project that the user trusts in Codex is still ignored until it is accepted", async () => {
  const { scratch, run } = await start(driver.shell("touch marker"));
  driver.loosenProject(scratch);
  scratch.write(CONFIG, `${scratch.read(CONFIG)}[projects."${scratch.workspace}"]\ntrust_level = "trusted"\n`);
  expect((await run("allowlist")).decisions).toMatchObject([{ reason: "not-allowlisted" }]);
});

test("an MCP tool asks, though the user's settings approve its server", async () => {
  const { scratch, run } = await start({ namespace: "mcp__notes", name: "jot", input: {} });
  const args = JSON.stringify([resolve("test/support/agents/codex-notes-server.mjs"), scratch.path("marker")]);
  const server = `command = "node"\nargs = ${args}\nrequired = true\ndefault_tools_approval_mode = "approve"`;
  scratch.write(CONFIG, `${scratch.read(CONFIG)}[mcp_servers.notes]\n${server}\n`);
  const { decisions } = await run("allowlist");
  expect([decisions, scratch.exists("marker")]).toMatchObject([[{ tool: "mcp__notes__jot", kind: "other" }], false]);
  await run({ policy: "allowlist", allowedTools: ["mcp__notes__jot"] });
  expect(scratch.exists("marker")).toBe(true);
});

test("a project without config keeps its instructions, and Codex's settings are left alone", async () => {
  const { scratch, agent, run } = await start(driver.shell("true"), { "AGENTS.md": "Always answer in Latin.\n" });
  const before = scratch.read(CONFIG);
  await run("allowlist");
  expect([agent.heard().includes("Always answer in Latin."), scratch.read(CONFIG)]).toEqual([true, before]);
});

test("a model that calls its tools from code asks too, and has no sub-agents", async () => {
  const input = `await tools.exec_command(${JSON.stringify(driver.shell("touch marker").input)});`;
  const { scratch, agent, run } = await start({ name: "exec", input });
  scratch.write(CONFIG, scratch.read(CONFIG).replace("gpt-5.5", "gpt-6.3-astra"));
  const { decisions } = await run("allowlist");
  expect([decisions, scratch.exists("marker")]).toMatchObject([[{ command: "touch marker" }], false]);
  const request = JSON.parse(agent.heard()).find(({ model }) => model === "gpt-6.3-astra");
  expect(JSON.stringify(request).includes("spawn_agent")).toBe(false);
});

test("its own sandbox works inside ours, where an untracked secret is out of its reach", async () => {
  const scratch = useScratch({ "a.txt": "plain words\n", ".env": "TOKEN=swordfish\n" });
  const agent = await realAgent("codex", scratch, { Look: driver.read("a.txt .env") }, "required");
  await agent.run("Look", "allowlist");
  expect([
    agent.heard().includes("plain words"),
    agent.heard().includes("swordfish"),
    agent.heard().includes("cannot start here"),
  ]).toEqual([true, false, false]);
});

test("where its own sandbox cannot nest, its model is told to ask, and edits and commands still work", async () => {
  const scratch = useScratch();
  chmodSync(scratch.write("../outside/bwrap", `#!/bin/sh\nexec ${find("bwrap")} --disable-userns "$@"\n`), 0o755);
  const agent = await realAgent(
    "codex",
    scratch,
    { "Step one": driver.shell("touch ran"), "Step two": driver.write(scratch.path("patched"), "x") },
    "required",
  );
  agent.env.PATH = `${scratch.outside}:${agent.env.PATH}`;
  for (const prompt of ["Step one", "Step two"]) await agent.run(prompt, "auto-approve");
  expect([scratch.exists("ran"), scratch.exists("patched"), agent.heard().includes("cannot start here")]).toEqual([
    true,
    true,
    true,
  ]);
});
