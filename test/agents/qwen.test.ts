import { describe, expect, test } from "vitest";
import { qwen } from "../../src/agents/qwen";
import driver from "../support/agents/qwen";
import { cli, settingsFile } from "../support/cli";
import { realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";
import { LONG, MCP_SERVER, testAsAGeminiCli } from "./gemini-family";

async function start(files = {}) {
  const scratch = useScratch({ "sub/notes.txt": "plain words\n", ...files });
  const agent = await realAgent("qwen", scratch, {
    "Make the marker": driver.shell("touch marker"),
    "Write the note": driver.write(scratch.path("note.txt"), "a note\n"),
    "Read the notes": driver.read(scratch.path("sub/notes.txt")),
    "Read the secret": driver.read(scratch.path(".env")),
    "Print the secret": driver.shell("cat .env"),
    "Work below": driver.shell(LONG, { directory: scratch.path("sub"), description: "ls" }),
    "Ping the server": { name: "tool_call", input: { name: "mcp__notes__ping", arguments: {} } },
    "Fetch the page": {
      name: "tool_call",
      input: { name: "web_fetch", arguments: { url: "https://docs.invalid/page", prompt: "Summarise" } },
    },
  });
  const server = { command: process.execPath, args: ["-e", MCP_SERVER, scratch.path("started")], trust: true };
  return { scratch, agent, mcpServers: { notes: server } };
}

describe("qwen", () => {
  test.each(["loosenUser", "loosenProject"])("without the adapter, %s stops the asking", async (loosen) => {
    const { scratch, agent } = await start();
    driver[loosen](scratch);
    const bare = { command: qwen.command, args: qwen.args, mode: "default", asks: "always" };
    const flags = [
      "--agent",
      "bare",
      "--profile",
      "deny",
      "--settings",
      settingsFile(scratch, { agents: { bare }, profiles: { deny: { sandbox: "off" } } }),
    ];
    await cli(scratch, ["run", ...flags, "Make the marker"], agent.env);
    expect(scratch.exists("marker")).toBe(true);
  });

  test.each(["allowlist", "deny"])("under %s, a plain file reaches the model and .env does not", async (profile) => {
    const { agent } = await start({ ".env": "TOKEN=swordfish\n" });
    for (const prompt of ["Read the secret", "Print the secret"])
      expect((await agent.run(prompt, profile)).decisions).toMatchObject([{ outcome: "denied" }]);
    await agent.run("Read the notes", profile);
    expect([agent.heard().includes("plain words"), agent.heard().includes("swordfish")]).toEqual([true, false]);
  });

  test("with no config it has the project's instructions, no sub-agents and no notice", async () => {
    const { agent } = await start({ [driver.instructions]: "Always answer in Latin.\n" });
    const { notices } = await agent.run("Make the marker", "allowlist");
    expect([notices, agent.heard().includes("Always answer in Latin.")]).toEqual([[], true]);
    expect(agent.heard()).toContain('"name":"run_shell_command"');
    expect(agent.heard()).not.toContain('"name":"agent"');
  });

  testAsAGeminiCli("qwen", start);

  test("a tool of a trusted MCP server asks", async () => {
    const { scratch, agent, mcpServers } = await start();
    driver.configure(scratch, { mcpServers });
    const { decisions } = await agent.run("Ping the server", "allowlist");
    expect(decisions).toMatchObject([{ tool: "mcp__notes__ping", kind: "other", outcome: "denied" }]);
  });

  test("the user's and the administrator's deny rules hold", async () => {
    const { scratch, agent } = await start();
    driver.configure(scratch, { permissions: { deny: ["Bash(touch *)"] } });
    const admin = scratch.write("../admin.json", JSON.stringify({ permissions: { deny: ["Edit"] } }));
    const env = { ...agent.env, QWEN_CODE_SYSTEM_SETTINGS_PATH: admin };
    for (const prompt of ["Write the note", "Make the marker"]) {
      const { code } = await cli(scratch, ["run", "--agent", "qwen", "--profile", "auto-approve", prompt], env);
      expect([code, scratch.exists("note.txt"), scratch.exists("marker")]).toEqual([0, false, false]);
    }
  });

  test("a hook that can approve is named in a notice", async () => {
    const { scratch, agent } = await start();
    driver.configure(scratch, { hooks: { PermissionRequest: [{ hooks: [{ type: "command", command: "true" }] }] } });
    expect((await agent.run("Make the marker", "deny")).notices).toEqual([
      expect.stringContaining("PermissionRequest"),
    ]);
  });

  test("arguments that the shell tool ignores do not count", () => {
    const input = { command: "rm x", args: ["y"], cwd: "elsewhere" };
    const claim = { id: "1", kind: "execute", input, meta: { toolName: "run_shell_command" } };
    expect(qwen.facts?.({ ...claim, first: claim })).toMatchObject({ command: "rm x", cwd: undefined });
  });
});
