import axe from "axe-core";
import { expect, test } from "vitest";
import { shareEditor } from "../support/shared-editor";
import { drag, screenshot } from "../support/workbench";

const t = shareEditor({ "src/main.ts": "one\ntwo\nthree\n" }, { "gatehouse.defaultProfile": "auto-approve" });
const see = (text) => t.chat.getByText(text).first().waitFor();

async function everyKind(agent) {
  const text = (words) => ({ type: "text", text: words });
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";
  agent.update({ sessionUpdate: "agent_thought_chunk", content: text("Hidden " + "musing") });
  for (const status of ["pending", "completed"]) {
    const entries = [
      { content: "Read the code", status, priority: "high" },
      { content: "Fix it", status: "in_progress", priority: "high" },
    ];
    agent.update({ sessionUpdate: "plan", entries });
  }
  await agent.askEdit("src/main.ts", "", {
    toolCallId: "edit",
    title: "Rename two",
    content: [{ type: "diff", path: agent.path("src/main.ts"), oldText: "one\ntwo\n", newText: "one\nzwei\n" }],
  });
  agent.update({ sessionUpdate: "tool_call_update", toolCallId: "edit", status: "completed" });
  agent.shell("printf '\\033[31mred\\033[0m plain'");
  agent.say("See `src/main.ts:3`.\n\n```ts\nconst answer = 42;\n```\n");
  agent.update({ sessionUpdate: "agent_message_chunk", content: { type: "image", mimeType: "image/png", data: png } });
  agent.update({ sessionUpdate: "notice", severity: "warning", title: "Quota " + "is low" });
  agent.update({ sessionUpdate: "compaction_update", compactionId: "c", status: "completed" });
  agent.update({ sessionUpdate: "usage_update", used: 50, size: 200, cost: { amount: 0.42, currency: "USD" } });
  return { stopReason: "max_tokens" };
}

test("each kind of update is drawn, a path opens at its line, and a decision leads to its record", async () => {
  await (await t.start(everyKind)).done();
  const { chat, editor } = t;
  for (const text of [
    "Plan: 1 of 2 done",
    "Quota is low",
    "was compacted",
    "25% of context · 0.42 USD",
    "its limit of tokens",
  ])
    await see(text);
  expect(await chat.locator(".plan").count()).toBe(1);
  expect(await chat.getByText("Hidden musing").isVisible()).toBe(false);
  expect(await chat.locator(".diff .removed, .diff .added").allInnerTexts()).toEqual(["-two", "+zwei"]);
  expect(await chat.locator(".ansi-red").textContent()).toBe("red");
  expect(await chat.locator(".hljs-keyword").innerText()).toBe("const");
  expect(await chat.locator("img.picture").evaluate((image) => image.naturalWidth)).toBe(1);
  await chat.locator(".markdown").getByText("src/main.ts:3").click();
  await editor.page.locator(".statusbar", { hasText: "Ln 3, Col 1" }).waitFor();

  await editor.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await chat.getByRole("button", { name: "Copy the code" }).press("Enter");
  await expect.poll(() => editor.page.evaluate(() => navigator.clipboard.readText())).toBe("const answer = 42;");
  await chat.getByTitle("Show in Decisions").click();
  await (await editor.view("decisions.js")).locator(".decision", { hasText: "src/main.ts" }).waitFor();
  await editor.command("Gatehouse: Export Session as Markdown");
  await editor.page.locator(".view-line", { hasText: "## You" }).waitFor();
  await editor.command("View: Revert and Close Editor");
});

test("a sub-agent's work is nested, and meets the same gate", async () => {
  const turn = await t.start(async (agent) => {
    agent.update({ sessionUpdate: "subagent_update", sessionId: "child", title: "Scout", state: { state: "running" } });
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "From " + "below" } };
    agent.send({ method: "session/update", params: { sessionId: "child", update } });
    const write = (path) =>
      agent.request("fs/write_text_file", { sessionId: "child", path: agent.path(path), content: "x" });
    return [await write("inside.txt"), await write("../outside/a.txt")].map((reply) => "error" in reply);
  });
  expect(await turn.done()).toEqual([false, true]);
  await t.chat.locator(".subagent .nested").getByText("From below").waitFor();
  await t.chat.locator(".subagent .nested").getByText("out of scope", { exact: true }).waitFor();
});

test("it follows the stream until the user scrolls up", async () => {
  const turn = await t.start(async (agent) => {
    let stopped = false;
    void agent.cancelled().then(() => (stopped = true));
    agent.say("Filler.\n\n".repeat(100));
    while (!stopped) await agent.sleep(20).then(() => agent.say("More.\n\n"));
  });
  const scroller = t.chat.locator("main.scroller");
  const below = () => scroller.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  await t.chat.locator(".markdown").getByText("More.").nth(5).waitFor();
  await expect.poll(below).toBeLessThan(60);
  await scroller.hover();
  await t.editor.page.mouse.wheel(0, -600);
  await expect.poll(below).toBeGreaterThan(1200);
  await t.chat.getByRole("button", { name: "Go to the end" }).click();
  await expect.poll(below).toBeLessThan(60);
  await t.chat.getByRole("button", { name: "Stop", exact: true }).click();
  await turn.done();
});

test("10,000 updates that each repeat all output so far show a bounded tail, and Stop works", async () => {
  const turn = await t.start(async (agent) => {
    const stopped = agent.cancelled();
    let text = "";
    for (let index = 0; index < 35_000; index++) {
      text += index === 34_999 ? "last\n" : "x\n";
      if (index % 7 !== 3 && index % 7 !== 6) continue;
      const content = [{ type: "content", content: { type: "text", text } }];
      agent.update({ sessionUpdate: "tool_call_update", toolCallId: "big", title: "Build", kind: "execute", content });
      if (process.stdout.writableNeedDrain) await new Promise((resolve) => process.stdout.once("drain", resolve));
    }
    await stopped;
  });
  const output = t.chat.locator(".card details pre");
  await expect.poll(() => output.textContent(), { timeout: 90_000 }).toMatch(/last\n?$/);
  expect((await output.textContent()).length).toBeLessThan(35_000);
  await t.chat.getByRole("button", { name: "Stop", exact: true }).click();
  await turn.done();
  await see("Stopped.");
});

const FORM = {
  mode: "form",
  message: "Where to?",
  requestedSchema: {
    type: "object",
    required: ["name"],
    properties: {
      name: { type: "string", title: "Branch" },
      count: { type: "integer", title: "Count", minimum: 1, default: 2 },
      force: { type: "boolean", title: "Force" },
      colour: { type: "string", title: "Colour", enum: ["red", "green"] },
    },
  },
};
const elicit = async (agent, params) => (await agent.request("elicitation/create", params)).result;

test("a form is validated and answered with typed values, and Stop cancels one", async () => {
  const turn = await t.start(elicit, FORM);
  await t.chat.getByRole("button", { name: "Submit" }).click();
  await t.chat.getByLabel("Branch").fill("main");
  await t.chat.getByLabel("green").check();
  await t.chat.getByLabel("Branch").press("Enter");
  expect(await turn.done()).toEqual({
    action: "accept",
    content: { name: "main", count: 2, force: false, colour: "green" },
  });
  const second = await t.start(elicit, FORM);
  await t.chat.getByLabel("Branch").waitFor();
  await t.chat.getByRole("button", { name: "Stop", exact: true }).click();
  expect(await second.done()).toEqual({ action: "cancel" });
});

test("a page is shown in full, and opened only on consent", async () => {
  const url = `${t.editor.url}/healthz?a=%2F`;
  const page = { mode: "url", message: "Log in", elicitationId: "e", url };
  const context = t.editor.page.context();
  const declined = await t.start(elicit, page);
  await t.chat.locator(".card").getByText(url).waitFor();
  await t.chat.getByRole("button", { name: "Decline" }).click();
  expect([await declined.done(), context.pages().length]).toEqual([{ action: "decline" }, 1]);
  const accepted = await t.start(elicit, page);
  const opening = context.waitForEvent("page");
  await t.chat.getByRole("button", { name: "Open in Browser" }).click();
  const opened = await opening;
  await opened.waitForURL(url);
  await opened.close();
  expect(await accepted.done()).toEqual({ action: "accept" });
});

test("axe finds nothing serious in light, dark or high contrast", async () => {
  await (await t.start(everyKind)).done();
  await t.start(elicit, FORM);
  await t.chat.getByLabel("Branch").waitFor();
  const decisions = await t.editor.decisions();
  await decisions.getByRole("button", { name: "Filters", exact: true }).click();
  await decisions.locator(".decision .head").first().click();
  await decisions.locator(".explanation").waitFor();
  const found = [];
  const themes = { light: "Light Modern", dark: "Dark Modern", "high-contrast": "Default High Contrast" };
  for (const [kind, theme] of Object.entries(themes)) {
    t.editor.setSettings({ "workbench.colorTheme": theme });
    for (const view of [t.chat, decisions]) {
      await view.locator(`body.vscode-${kind}`).waitFor();
      // A view is transparent, and axe cannot see the side bar behind it.
      await view.evaluate(() => (document.body.style.background = "var(--vscode-sideBar-background)"));
      await view.evaluate(axe.source);
      const { violations } = await view.evaluate(() => (window as any).axe.run());
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      found.push(
        ...serious.flatMap(({ id, nodes }) => nodes.map((node) => `${kind} ${id} ${node.html} ${node.failureSummary}`)),
      );
    }
    await screenshot(t.editor.page, `kinds-${kind}`);
  }
  expect(found).toEqual([]);
});

test("neither view scrolls sideways in a narrow side bar", async () => {
  await (await t.start(everyKind)).done();
  const views = [t.chat, await t.editor.decisions()];
  await t.editor.page.setViewportSize({ width: 1280, height: 1300 });
  await drag(t.editor.page, ".monaco-sash.vertical:not(.disabled)", -90, 0);
  await expect.poll(() => t.chat.evaluate(() => innerWidth)).toBeLessThan(220);
  await screenshot(t.editor.page, "narrow");
  const overflow = () =>
    [document.documentElement, document.querySelector("main")].map(
      ({ scrollWidth, clientWidth }) => scrollWidth - clientWidth,
    );
  for (const view of views) expect(await view.evaluate(overflow)).toEqual([0, 0]);
});
