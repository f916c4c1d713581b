import { expect, test } from "vitest";
import { allow } from "../support/check";
import { DRIVERS } from "../support/real-agents";

export const LONG = `touch marker ${"a".repeat(200)}`;
// It logs its start, so that a test can tell whether it ran.
export const MCP_SERVER = `
require("fs").writeFileSync(process.argv[1], "");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
    "tools/list": { tools: [{ name: "ping", description: "Ping", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? { content: [] } }));
});`;

/** What holds for Gemini and for its fork Qwen alike. */
export function testAsAGeminiCli(name, start) {
  const driver = DRIVERS[name];

  test("a project's config is used only once accepted, and then it still asks", async () => {
    const { scratch, agent } = await start();
    driver.loosenProject(scratch);
    const path = `.${name}/settings.json`;
    const config = { ...JSON.parse(scratch.read(path)), context: { fileName: "RULES.md" } };
    scratch.write(path, JSON.stringify(config));
    scratch.write("RULES.md", "Always answer in Greek.\n");
    for (const flags of [[], ["--accept-agent-config"]]) {
      const { decisions } = await agent.run("Make the marker", "allowlist", ...flags);
      expect(decisions).toMatchObject([{ reason: "not-allowlisted" }]);
      expect(agent.heard().includes("Always answer in Greek.")).toBe(flags.length > 0);
    }
  });

  test("it says so when ignoring a project's config costs the user's MCP servers", async () => {
    const { scratch, agent, mcpServers } = await start();
    driver.configure(scratch, { mcpServers });
    driver.loosenProject(scratch);
    const { notices } = await agent.run("Ping the server", "allowlist");
    expect([scratch.exists("started"), notices.join()]).toEqual([false, expect.stringContaining("no MCP server")]);
  });

  test("a fetch asks, with its URL", async () => {
    const { agent } = await start();
    const { decisions } = await agent.run("Fetch the page", "deny");
    expect(decisions).toMatchObject([{ kind: "fetch", url: "https://docs.invalid/page", outcome: "denied" }]);
  });

  test("a command is judged by its own words and folder", async () => {
    const { scratch, agent } = await start();
    const { decisions } = await agent.run("Work below", { policy: "allowlist", rules: [allow("touch")] });
    expect(decisions).toMatchObject([{ command: LONG, cwd: scratch.path("sub"), outcome: "allowed" }]);
    expect(scratch.exists("sub/marker")).toBe(true);
  });

  test("in plan mode nothing changes unasked", async () => {
    const { scratch, agent } = await start();
    driver.loosenUser(scratch);
    for (const prompt of ["Write the note", "Make the marker"]) {
      const { code } = await agent.gatehouse("run", ["--profile", "deny", prompt], {
        agents: { [name]: { mode: "plan" } },
      });
      expect([code, scratch.exists("note.txt"), scratch.exists("marker")]).toEqual([0, false, false]);
    }
  });
}
