import { describe, expect, test } from "vitest";
import { gemini } from "../../src/agents/gemini";
import driver from "../support/agents/gemini";
import { cli, settingsFile } from "../support/cli";
import { realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";
import { LONG, MCP_SERVER, testAsAGeminiCli } from "./gemini-family";

async function start(files = {}) {
  const scratch = useScratch({ "sub/notes.txt": "plain words\n", ...files });
  const agent = await realAgent("gemini", scratch, {
    "Make the marker": driver.shell("touch marker"),
    "Write the note": driver.write(scratch.path("note.txt"), "a note\n"),
    "Write through the link": driver.write(scratch.path("out/note.txt"), "a note\n"),
    "Read the notes": driver.read(scratch.path("sub/notes.txt")),
    "Read the secret": driver.read(scratch.path(".env")),
    "Read the key": driver.read("sub/server.pem"),
    "Print the secret": driver.shell("cat .env"),
    "Work below": driver.shell(LONG, { dir_path: "sub", description: "ls" }),
    "Ping the server": { name: "mcp_notes_ping", input: {} },
    "Fetch the page": { name: "web_fetch", input: { prompt: "Summarise https://docs.invalid/page" } },
  });
  const server = { command: process.execPath, args: ["-e", MCP_SERVER, scratch.path("started")] };
  return { scratch, agent, mcpServers: { notes: server } };
}

describe("gemini", () => {
  test.each(["loosenUser", "loosenProject"])("without the adapter, %s stops the asking", async (loosen) => {
    const { scratch, agent } = await start();
    driver[loosen](scratch);
    const bare = { command: gemini.command, args: gemini.args, mode: "default", asks: "always" };
    const flags = [
      "--agent",
      "bare",
      "--profile",
      "deny",
      "--settings",
      settingsFile(scratch, { agents: { bare }, profiles: { deny: { sandbox: "off" } } }),
    ];
    await cli(scratch, ["run", ...flags, "Make the marker"], { ...agent.env, GEMINI_CLI_TRUST_WORKSPACE: "true" });
    expect(scratch.exists("marker")).toBe(true);
  });

  test.each(["allowlist", "deny"])(
    "under %s, a plain file reaches the model and a secret does not",
    async (profile) => {
      const { agent } = await start({ ".env": "TOKEN=swordfish\n", "sub/server.pem": "swordfish\n" });
      for (const prompt of ["Read the key", "Print the secret"])
        expect((await agent.run(prompt, profile)).decisions).toMatchObject([{ outcome: "denied" }]);
      // Its read tool refuses `.env` before it would ask.
      await agent.run("Read the secret", profile);
      await agent.run("Read the notes", profile);
      expect([agent.heard().includes("plain words"), agent.heard().includes("swordfish")]).toEqual([true, false]);
    },
  );

  test("with no config it has the project's instructions, no sub-agents and no notice", async () => {
    const { agent } = await start({ [driver.instructions]: "Always answer in Latin.\n" });
    const { notices } = await agent.run("Make the marker", "allowlist");
    expect([notices, agent.heard().includes("Always answer in Latin.")]).toEqual([[], true]);
    expect(agent.heard()).toContain('"name":"run_shell_command"');
    expect(agent.heard()).not.toContain('"name":"invoke_agent"');
  });

  testAsAGeminiCli("gemini", start);

  test("a server that is marked as trusted skips the gate, and a notice says so", async () => {
    const { scratch, agent, mcpServers } = await start();
    driver.configure(scratch, { mcpServers: { notes: { ...mcpServers.notes, trust: true } } });
    const { decisions, notices } = await agent.run("Ping the server", "allowlist");
    expect(decisions).toEqual([]);
    expect(notices).toContainEqual(expect.stringContaining('"notes" run past the gate'));
  });

  test("a tool of an allowed MCP server asks", async () => {
    const { scratch, agent, mcpServers } = await start();
    driver.configure(scratch, { mcpServers, mcp: { allowed: ["notes"] } });
    const { decisions } = await agent.run("Ping the server", "allowlist");
    expect(decisions).toMatchObject([{ tool: "mcp__notes__ping", kind: "other", outcome: "denied" }]);
  });

  test("the user's policy files keep their deny rules and lose their allow rules", async () => {
    const rule = (tool, decision) => `[[rule]]\ntoolName = "${tool}"\ndecision = "${decision}"\npriority = 100\n`;
    const policy = rule("run_shell_command", "allow") + rule("write_file", "deny");
    const { scratch, agent } = await start({ "../home/.gemini/policies/own.toml": policy, ".env": "A=b\n" });
    expect((await agent.run("Print the secret", "allowlist")).decisions).toMatchObject([{ outcome: "denied" }]);
    const { code } = await agent.run("Write the note", "auto-approve");
    expect([code, scratch.exists("note.txt")]).toEqual([0, false]);
  });

  test("it refuses a write through a link itself, before it would ask", async () => {
    const { scratch, agent } = await start();
    scratch.link("out", scratch.outside);
    const { decisions } = await agent.run("Write through the link", "auto-approve");
    expect([decisions, scratch.exists("../outside/note.txt")]).toEqual([[], false]);
    expect(agent.heard()).toContain("Path not in workspace");
  });

  test("an allowed command prefix asks", async () => {
    const { scratch, agent } = await start();
    driver.configure(scratch, { tools: { allowed: ["run_shell_command(touch)"] } });
    expect((await agent.run("Make the marker", "allowlist")).decisions).toMatchObject([{ outcome: "denied" }]);
  });

  test("a folder with a .env is not trusted on the user's behalf, and keeps its instructions", async () => {
    const { agent } = await start({ ".env": "A=b\n", "GEMINI.md": "Always answer in Latin.\n" });
    const { notices, stderr } = await agent.run("Make the marker", "allowlist", "--verbose");
    expect(stderr).toContain("The project's instructions in");
    expect([notices, agent.heard().includes("in Latin")]).toEqual([[], true]);
  });

  const factsOf = (claim) => gemini.facts?.({ ...claim, first: claim });

  test.each([
    ["[current working directory /project] ([in /elsewhere])", undefined],
    ["[in sub]", "sub"],
    ["[in sub] (Lists [all] files)", "sub"],
    ["[in sub] (a/../..] (b)", ""],
    ["[in sub] [background]", ""],
    ["[in a]b]", ""],
    ["", ""],
  ])("the folder of %j is %j", (output, cwd) => {
    expect(factsOf({ id: "run_shell_command__1", kind: "execute", title: "ls", output })?.cwd).toBe(cwd);
  });

  test.each([
    'Processing URLs and instructions from prompt: "https://a.invalid and https://b.invalid"',
    'Processing URLs and instructions from prompt: "https://a.invalid and then..."',
    "Fetching content from: https://a.invalid",
  ])("no one URL is taken from %j", (title) => {
    expect(factsOf({ id: "web_fetch__1", kind: "fetch", title })?.url).toBe("");
  });
});
