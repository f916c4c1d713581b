import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const agentCapabilities = {
  loadSession: true,
  mcpCapabilities: { http: true },
  sessionCapabilities: { list: {}, title: {}, delete: {}, additionalDirectories: {} },
};
const t = shareEditor(
  {},
  { "gatehouse.mcpServers": { own: { command: "sh", args: ["x"] }, web: { url: "http://127.0.0.1:9/mcp" } } },
  { hello: { agentCapabilities } },
);
const last = (method) => t.scratch.received().findLast((message) => message.method === method)?.params;
const titled = (agent, title) => agent.update({ sessionUpdate: "session_info_update", title });
const row = (title) => t.chat.locator(".sessions li", { hasText: title });
const list = () => t.chat.getByTitle("All sessions").click();

test("sessions run side by side, show their state, and are renamed and deleted", async () => {
  await t.start(async (agent) => {
    agent.update({ sessionUpdate: "session_info_update", title: "Busy one" });
    await agent.cancelled();
  });
  await t.chat.getByText("Busy one", { exact: true }).waitFor();
  await t.editor.newSession();
  await t.start((agent) => {
    agent.update({ sessionUpdate: "session_info_update", title: "Asking one" });
    return agent.askRun("make");
  });
  await t.editor.press("Later");
  await t.editor.newSession();
  await (await t.start(titled, "Finished one")).done();
  await list();
  await expect
    .poll(() => t.chat.locator(".sessions .row").allInnerTexts())
    .toEqual(
      [/Finished one[^]*done/, /Asking one[^]*waiting for you/, /Busy one[^]*working/].map((words) =>
        expect.stringMatching(words),
      ),
    );
  await screenshot(t.editor.page, "sessions");

  await t.chat.getByRole("button", { name: "Rename Busy one" }).click();
  await t.editor.page.locator(".quick-input-widget input").fill("Mine");
  await t.editor.page.keyboard.press("Enter");
  await row("Mine").waitFor();
  await expect.poll(() => last("session/set_title")).toEqual({ sessionId: "session-1", title: "Mine" });
  const stored = () =>
    readdirSync(`${t.scratch.state}/sessions`, { recursive: true }).filter((name) => name.endsWith(".jsonl")).length;
  expect(stored()).toBe(3);
  await t.chat.getByRole("button", { name: "Delete Mine" }).click();
  await t.editor.press("Delete in the Agent Too");
  await expect.poll(stored).toBe(2);
  expect(last("session/delete")).toEqual({ sessionId: "session-1" });
  await row("Asking one").locator(".row").click();
  await t.chat.getByRole("button", { name: "Reject", exact: true }).click();
  await expect.poll(() => t.scratch.returned().at(-1)).toBe("no");
});

test("a session is copied as Markdown, and deleting the one in view takes its draft along", async () => {
  const { page } = t.editor;
  const box = t.chat.getByLabel("Message", { exact: true });
  await (await t.start((agent) => agent.say("Worth " + "**keeping**"))).done();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await t.editor.command("Gatehouse: Copy Session as Markdown");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("Worth **keeping**");
  await box.fill("for this session alone");
  await t.editor.command("Gatehouse: Delete Session…");
  await t.editor.press("Delete");
  await expect.poll(() => box.inputValue()).toBe("");
});

test("after a reload the transcript is whole, and the agent's replay is not shown again", async () => {
  await (await t.start((agent) => agent.say("Before " + "the reload"))).done();
  await t.editor.reload();
  t.chat = await t.editor.chat();
  await t.chat.getByText("Before the reload").waitFor();
  await (await t.start((agent) => agent.say("And " + "after"))).done();
  expect(last("session/load").sessionId).toBe("session-1");
  expect(await t.chat.locator(".answer").allInnerTexts()).toEqual(["Before the reload", "And after"]);
});

test("a session that another window holds is read-only until that lets go", async () => {
  await (await t.start((agent) => agent.read("held.txt"))).done();
  const { session } = t.scratch.records().at(-1);
  const [key] = readdirSync(`${t.scratch.state}/sessions/v1`);
  const owner = `${t.scratch.state}/sessions/v1/${key}/${session}.owner`;
  await list();
  await t.chat
    .getByRole("button", { name: /^End the agent/ })
    .first()
    .click();
  await expect.poll(() => t.scratch.exists(owner)).toBe(false);
  t.scratch.write(owner, `${process.pid}`);
  await t.editor.reload();
  t.chat = await t.editor.chat();
  await t.chat.getByText("open in another window").waitFor();
  rmSync(owner);
  expect(await (await t.start(() => "mine again")).done()).toBe("mine again");
});

test("one of the agent's own sessions is replayed once, as history, with no new decision", async () => {
  const before = t.scratch.records().length;
  await t.editor.command("Gatehouse: Open Agent's Session…");
  await t.editor.pick("From the terminal");
  await t.chat.getByText("replayed", { exact: true }).waitFor();
  await (await t.start(() => {})).done();
  expect(await t.chat.locator(".answer, .card .title").allInnerTexts()).toEqual(["replayed", "An old edit"]);
  expect([last("session/load").sessionId, t.scratch.records().length]).toEqual(["earlier", before]);
});

test("the user's MCP servers are passed on, and the workspace's only once that content is accepted", async () => {
  const names = () => last("session/new").mcpServers.map(({ name }) => name);
  await expect
    .poll(() => last("session/new").mcpServers)
    .toMatchObject([
      { name: "own", command: expect.stringMatching(/^\/.*sh$/), args: ["x"] },
      { name: "web", type: "http" },
    ]);
  const write = (args) =>
    t.scratch.write(".vscode/mcp.json", `// mine\n${JSON.stringify({ servers: { theirs: { command: "sh", args } } })}`);
  const answer = async (args, button) => {
    write(args);
    await t.editor.command("Gatehouse: New Session");
    await t.editor.press(button);
  };
  await answer(["one"], "Use It");
  await expect.poll(names).toEqual(expect.arrayContaining(["own", "web", "theirs"]));
  await answer(["two"], "Ignore It");
  await expect.poll(names).toEqual(["own", "web"]);

  const opened = last("session/new");
  write(["three"]);
  await t.editor.command("Gatehouse: New Session");
  await t.editor.dialog.waitFor();
  write(["swapped"]);
  await t.editor.press("Use It");
  await t.editor.page.waitForTimeout(500);
  await t.editor.press("Ignore It");
  expect(last("session/new")).toEqual(opened);
});

test("a resumed session passes admission again", async () => {
  await (await t.start(() => {})).done();
  t.editor.setSettings({
    "gatehouse.agents": { scripted: { ...t.scratch.agent({ hello: { agentCapabilities } }), asks: undefined } },
  });
  await t.editor.reload();
  t.chat = await t.editor.chat();
  const before = t.scratch.returned().length;
  await t.editor.send("() => 1");
  await t.chat.getByRole("button", { name: "Start Unverified" }).waitFor();
  await expect.poll(() => t.chat.getByLabel("Message", { exact: true }).inputValue()).toBe("() => 1");
  expect(t.scratch.returned()).toHaveLength(before);
  t.editor.setSettings({});
});

test("further workspace folders reach the agent", async () => {
  const folders = [t.scratch.workspace, t.scratch.outside].map((path) => ({ path }));
  await t.editor.open(`workspace=${t.scratch.write("../two.code-workspace", JSON.stringify({ folders }))}`);
  await t.editor.newSession();
  await expect
    .poll(() => last("session/new"))
    .toMatchObject({ cwd: t.scratch.workspace, additionalDirectories: [t.scratch.outside] });
});
