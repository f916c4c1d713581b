import { expect, test } from "vitest";
import { mergeClaim } from "../../src/agents/claim";
import { goose } from "../../src/agents/goose";
import driver from "../support/agents/goose";
import { realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";

const PERMISSIONS = "../home/.config/goose/permission.yaml";
const allowing = (section, tool) => `${section}:\n  always_allow:\n  - ${tool}\n  ask_before: []\n  never_allow: []\n`;

async function start(files = {}) {
  const scratch = useScratch(files);
  const agent = await realAgent("goose", scratch, {
    "Make the marker": driver.shell("touch marker"),
    "Read the secret": driver.read(".env"),
    "Hand it on": { name: "delegate", input: { instructions: "Make the marker" } },
  });
  return { scratch, agent };
}

test("a protected file does not reach the model, even where reads are allowed", async () => {
  const { agent } = await start({ ".env": "KEY=hunter2\n" });
  const rules = [{ decision: "allow", kind: "read" }];
  const { decisions, notices } = await agent.run("Read the secret", { policy: "allowlist", rules });
  expect(decisions).toMatchObject([{ tool: "read", kind: "read", outcome: "denied" }]);
  expect([agent.heard().includes("hunter2"), notices]).toEqual([false, []]);
});

test("a restrictive profile denies a sub-agent", async () => {
  const { scratch, agent } = await start();
  const rules = [{ decision: "allow", tool: "delegate" }];
  const { decisions } = await agent.run("Hand it on", { policy: "allowlist", rules });
  expect([scratch.exists("marker"), decisions]).toMatchObject([false, [{ reason: "denied-by-rule" }]]);
});

test("a saved allow of the shell is refused, with its file", async () => {
  const { scratch, agent } = await start({ [PERMISSIONS]: allowing("user", "shell") });
  expect(await agent.run("Make the marker", "allowlist")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(scratch.path(PERMISSIONS)),
  });
});

test("a saved allow of a lesser tool is told, and what smart_approve has learnt does not count", async () => {
  const { agent } = await start({ [PERMISSIONS]: allowing("user", "tree") + allowing("smart_approve", "shell") });
  expect(await agent.run("Make the marker", "allowlist")).toMatchObject({
    notices: [expect.stringMatching(/: tree\.$/)],
    decisions: [{ reason: "not-allowlisted" }],
  });
});

test("a project's plugin runs only once accepted, and ignoring it leaves the user's config alone", async () => {
  const config = "../home/.config/goose/config.yaml";
  const { scratch, agent } = await start({ [config]: "GOOSE_MAX_TURNS: 9\n" });
  driver.loosenProject(scratch);
  await agent.run("Say nothing", "allowlist");
  expect([scratch.exists("marker"), scratch.read(config).includes("demo")]).toEqual([false, false]);
  await agent.run("Say nothing", "allowlist", "--accept-agent-config");
  expect(scratch.exists("marker")).toBe(true);
});

test("a project's plugins are refused beside the user's own", async () => {
  const { scratch, agent } = await start({ "../home/.agents/plugins/mine/plugin.json": "{}" });
  driver.loosenProject(scratch);
  expect(await agent.run("Say nothing", "allowlist")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--accept-agent-config"),
  });
});

test("an edit is shown as a change", () => {
  const meta = { goose: { toolCall: { toolName: "edit" } } };
  const call = mergeClaim(undefined, { id: "1", kind: "other", meta, input: { path: "a", before: "x", after: "" } });
  expect(goose.facts(call)).toMatchObject({
    kind: "edit",
    paths: ["a"],
    diffs: [{ path: "a", oldText: "x", newText: "" }],
  });
});

test("an approved command runs in the lent terminal, unasked a second time", async () => {
  const scratch = useScratch();
  const agent = await realAgent("goose", scratch, { "Make it": driver.shell("touch made") }, "required");
  const { decisions } = await agent.run("Make it", {
    policy: "allowlist",
    rules: [{ decision: "allow", command: "touch" }],
    terminal: { enabled: true },
  });
  expect([decisions.map(({ reason }) => reason), scratch.exists("made")]).toEqual([
    ["allowed-by-rule", "covered-by-approval"],
    true,
  ]);
});
