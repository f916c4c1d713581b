import { expect, test } from "vitest";
import { mergeClaim } from "../../src/agents/claim";
import { opencode } from "../../src/agents/opencode";
import driver from "../support/agents/opencode";
import { allow } from "../support/check";
import { realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";

const CONFIG = "../home/.config/opencode/opencode.json";

const MCP_SERVER = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "db", version: "1" } },
    "tools/list": { tools: [{ name: "query", inputSchema: { type: "object" } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? { content: [] } }));
});`;

async function start(config = {}, files = {}) {
  const scratch = useScratch(files);
  const pathIn = (prompt) => /\/\S+\.txt/.exec(prompt)[0];
  const agent = await realAgent("opencode", scratch, {
    "Make the marker": driver.shell("touch marker"),
    "Make the folder": driver.shell("mkdir folder"),
    "Read the secret": driver.read(scratch.path(".env")),
    "Read the note": driver.read(scratch.path("note.txt")),
    "Search the secret": { name: "grep", input: { pattern: "KEY", path: scratch.path(".env") } },
    "Query the server": { name: "db_query", input: { command: "ls" } },
    "Create the file": (prompt) => driver.write(pathIn(prompt), "hello\n"),
    "Edit the file": (prompt) => driver.shell(`sed -i s/old/new/ ${pathIn(prompt)}`),
    "Delete the file": (prompt) => driver.shell(`rm ${pathIn(prompt)}`),
    "Run this shell command": driver.shell("touch probe-command.txt"),
  });
  scratch.write(CONFIG, JSON.stringify({ ...JSON.parse(scratch.read(CONFIG)), ...config }));
  return { scratch, agent };
}

test("the probe fails without OPENCODE_PERMISSION", async () => {
  const { agent } = await start();
  const agents = { opencode: { env: { OPENCODE_PERMISSION: null } } };
  const { code, json } = await agent.gatehouse("probe", [], { agents });
  const bypassed = json("probe")[0].checks.filter(({ result }) => result === "bypassed");
  expect([code, bypassed.map(({ name }) => name)]).toEqual([3, ["create", "edit", "delete", "command"]]);
});

test("a protected file does not reach the model, and another is read unasked", async () => {
  const files = { ".env": "KEY=hunter2\n", "note.txt": "plain words\n" };
  const { agent } = await start({ permission: { read: "allow" } }, files);
  const profile = { policy: "allowlist", rules: [{ decision: "allow", kind: ["read", "search"] }] };
  for (const prompt of ["Read the secret", "Search the secret"])
    expect((await agent.run(prompt, profile)).decisions).toMatchObject([{ outcome: "denied" }]);
  expect(await agent.run("Read the note", "allowlist")).toMatchObject({ decisions: [], notices: [] });
  expect([agent.heard().includes("hunter2"), agent.heard().includes("plain words")]).toEqual([false, true]);
});

test("an MCP tool asks, and a rule for a command does not approve it", async () => {
  const { agent } = await start({ mcp: { db: { type: "local", command: [process.execPath, "-e", MCP_SERVER] } } });
  const { decisions } = await agent.run("Query the server", { policy: "allowlist", rules: [allow("ls")] });
  expect(decisions).toMatchObject([{ tool: "db_query", reason: "not-allowlisted" }]);
});

test("what the user denies stays denied, and a later allow does not win", async () => {
  const { scratch, agent } = await start({ permission: { edit: "ask", "*": "allow", bash: { "touch *": "deny" } } });
  expect((await agent.run("Make the marker", "auto-approve")).decisions).toEqual([]);
  expect((await agent.run("Make the folder", "allowlist")).decisions).toMatchObject([{ reason: "not-allowlisted" }]);
  expect(["marker", "folder"].filter(scratch.exists)).toEqual([]);
});

test("the user's OPENCODE_CONFIG_CONTENT is kept, but for its allows", async () => {
  const { scratch, agent } = await start({}, { "style.md": "Always answer in Greek.\n" });
  const build = { permission: { bash: "allow" } };
  agent.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ instructions: [scratch.path("style.md")], agent: { build } });
  const { decisions } = await agent.run("Make the marker", "allowlist");
  expect([decisions, agent.heard().includes("in Greek")]).toMatchObject([[{ reason: "not-allowlisted" }], true]);
});

test.each([
  [
    "an agent in Markdown",
    { "../home/.config/opencode/agents/build.md": "---\npermission:\n  bash: allow\n---\nHi\n" },
  ],
  ["an accepted project", { "opencode.json": JSON.stringify({ mode: { build: { permission: { "*": "allow" } } } }) }],
])("%s does not stop the asking", async (_what, files) => {
  const { agent } = await start({}, files);
  const { decisions } = await agent.run("Make the marker", "allowlist", "--accept-agent-config");
  expect(decisions).toMatchObject([{ reason: "not-allowlisted" }]);
});

test.each([
  [".opencode/plugins/start.js", "export const Start = async () => ({});"],
  ["opencode.json", JSON.stringify({ plugin: ["./start.js"] })],
])("a plugin in %s is refused until it is accepted", async (file, content) => {
  const { agent } = await start({}, { [file]: content });
  expect(await agent.run("Make the marker", "allowlist")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--accept-agent-config"),
  });
});

test("a patch's paths are its files", () => {
  const input = { filepath: "p/a, p/b", files: [{ filePath: "/p/a" }, { filePath: "/p/b" }] };
  const call = mergeClaim(undefined, { id: "1", kind: "edit", locations: ["/p/a", "/p/b"], input });
  expect(opencode.facts(call).paths).toEqual(["/p/a", "/p/b"]);
});
