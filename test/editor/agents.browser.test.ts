import { existsSync, readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRegistry } from "../support/local-registry";
import { createScratch, PROBED, script, TERMINAL_LOGIN } from "../support/scratch";
import { screenshot, startEditor } from "../support/workbench";

const scratch = createScratch({ "opencode.json": "{}" });
const MODES = {
  currentModeId: "auto",
  availableModes: ["auto", "careful", "plan"].map((id) => ({ id, name: `${id} mode` })),
};
let editor;
let registry;

beforeAll(async () => {
  registry = await startRegistry(scratch);
  const locked = { needsLogin: "session/new", credentials: scratch.path("../credentials") };
  const { command, args, env, state } = scratch.agent({
    hello: { agentInfo: { name: "OpenCode", version: "1.19.5" } },
  });
  const agents = {
    undeclared: { ...scratch.agent({ always: PROBED.asks }), asks: undefined },
    terminal: scratch.agent({
      ...locked,
      hello: { authMethods: [TERMINAL_LOGIN], agentCapabilities: { auth: { logout: {} } } },
    }),
    keyed: scratch.agent({ needsLogin: "session/new" }),
    modal: { ...scratch.agent({ session: { modes: MODES } }), asks: { mode: ["careful", "plan"] } },
    opencode: { command, args, env, state },
  };
  const settings = { "gatehouse.agents": agents, "gatehouse.registry": `${registry.url}/registry.json` };
  editor = await startEditor(scratch, { settings, env: { npm_config_registry: registry.url } });
  await editor.open();
});
afterAll(async () => {
  await editor?.stop();
  registry.stop();
  scratch.remove();
});

const rows = () => editor.page.locator(".quick-input-list .monaco-list-row");
const click = async (name) => (await editor.chat()).getByRole("button", { name }).click();
const see = async (text) => (await editor.chat()).getByText(text).first().waitFor();
async function filter(text) {
  await editor.page.locator(".quick-input-widget input").fill(text);
  await editor.pick(text);
}
async function startWith(name) {
  await editor.command("Gatehouse: Choose Agent…");
  await editor.page.getByPlaceholder("Choose an agent").waitFor();
  await filter(name);
}

test("Add Agent shows what is installed, and installs a built-in at its tested version after consent", async () => {
  await editor.command("Gatehouse: Add Agent…");
  await rows()
    .filter({ hasText: /Goose\s*not installed/ })
    .waitFor();
  await screenshot(editor.page, "add-agent");
  await editor.pick("Goose");
  expect([await editor.modalText(), registry.requests]).toEqual([
    expect.stringContaining("@aaif/goose-acp@1.50.0"),
    [],
  ]);
  await editor.press("Install");
  // The stand-in that the local registry serves tells no version.
  await see("Goose is older than 1.50.0");
  expect(existsSync(`${scratch.state}/agents/goose/node_modules/.bin/goose`)).toBe(true);
});

test("the registry is fetched on request, an install can be cancelled, and its agent can start unverified", async () => {
  const choose = async (name) => {
    await editor.command("Gatehouse: Add Agent…");
    await editor.pick("More Agents…");
    await editor.pick(name);
    await editor.press("Install");
  };
  expect(registry.requests).not.toContain("/registry.json");
  await choose("slow");
  await editor.page
    .locator(".notification-toast", { hasText: "Installing slow" })
    .getByRole("button", { name: "Cancel" })
    .click();
  await expect.poll(() => readdirSync(`${scratch.state}/agents`)).toEqual(["goose"]);
  await choose("binary-agent");
  await see("is not known to ask");
  await screenshot(editor.page, "needs-probe");
  await click("Start Unverified");
  await see("New session with binary-agent");
  await see("binary-agent (unverified)");
  await editor.send(script((agent) => agent.askRun("ls")));
  await (await editor.decisions()).getByText("binary-agent (unverified)").waitFor();
});

test("the probe warns of its cost, lets the agent start, and shows beside it", async () => {
  await startWith("undeclared");
  await see("undeclared is not known to ask");
  await click("Probe…");
  expect(await editor.modalText()).toContain("spends model tokens");
  await editor.press("Probe");
  await editor.dialog.getByText("outside: asked and held").waitFor();
  await screenshot(editor.page, "probe");
  await editor.press("OK");
  await see("New session with undeclared");
  await editor.command("Gatehouse: Probe Agent…");
  await rows()
    .filter({ hasText: /undeclared.*probe passed/ })
    .waitFor();
  await editor.page.keyboard.press("Escape");
});

test("a terminal login runs in a terminal, the start is tried again, and Log Out logs out", async () => {
  await startWith("terminal");
  await editor.pick("Type a password");
  await editor.page.locator(".xterm").getByText("Password?").waitFor();
  await editor.page.keyboard.type("sesame\n");
  await editor.send(script((agent) => agent.say("I am " + "in.")));
  await see("I am in.");
  await editor.command("Gatehouse: Log Out");
  await see("terminal is logged out");
  expect(scratch.received().at(-1).method).toBe("logout");
});

test("an API key goes to the secret storage, and from there to the agent", async () => {
  await startWith("keyed");
  await see("keyed needs a login");
  await click("Set API Key…");
  for (const [cue, text] of [
    ["variable that it reads", "MY_KEY"],
    ["secret storage", "sesame"],
  ]) {
    await editor.page.locator(".quick-input-message", { hasText: cue }).waitFor();
    await editor.page.keyboard.type(`${text}\n`, { delay: 30 });
  }
  await see("New session with keyed");
  await editor.send(script((agent) => agent.say(`The key is ${process.env.MY_KEY}.`)));
  await see("The key is sesame.");
  expect(scratch.read("../data/Machine/settings.json")).not.toContain("MY_KEY");
});

test("modes that stop the asking cannot be picked", async () => {
  await startWith("modal");
  await see("New session with modal");
  await editor.idle();
  await editor.command("Gatehouse: Choose Mode…");
  await expect
    .poll(() => rows().allInnerTexts())
    .toEqual([expect.stringMatching(/careful mode\s*current/), "plan mode"]);
  await editor.pick("plan mode");
  await expect.poll(() => scratch.received().at(-1).params.modeId).toBe("plan");
});

test("a workspace's agent config is asked about once for each content, and ignored until it is accepted", async () => {
  const ignoring = async () => {
    const before = scratch.returned().length;
    await editor.send(script(() => Boolean(process.env.OPENCODE_DISABLE_PROJECT_CONFIG)));
    await editor.until(() => scratch.returned().length > before);
    return scratch.returned().at(-1);
  };
  await startWith("OpenCode");
  expect(await editor.modalText()).toContain("File: opencode.json");
  await screenshot(editor.page, "agent-config");
  await editor.press("Use It");
  await see("New session with OpenCode");
  expect(await ignoring()).toBe(false);
  await editor.newSession();
  expect(await ignoring()).toBe(false);

  scratch.write("opencode.json", '{ "permission": "allow" }');
  await editor.command("Gatehouse: New Session");
  await editor.press("Ignore It");
  await see("ignores its config in this project");
  expect(await ignoring()).toBe(true);
});
