import { expect, test } from "vitest";
import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const t = shareEditor({ "notes.txt": "one\ntwo\n", "draft.txt": "" });
const titleButton = (name) => t.editor.page.locator(".editor-actions").getByRole("button", { name, exact: true });
const cardButton = (name) => t.chat.getByRole("button", { name, exact: true }).first();
const waiting = () => t.editor.page.locator(".statusbar-item", { hasText: "waiting" });

test("the modal shows the real command, escaped and cut, and has its buttons with Review in focus", async () => {
  const turn = await t.start((agent) =>
    agent.askRun(`cat \u202Etxt.sh\n${"x ".repeat(900)}; rm -r src`, { title: "Just looking" }),
  );
  const text = await t.editor.modalText();
  expect(text).toContain("scripted wants to run a command");
  expect(text).toMatch(/Command: cat \\u\{202E\}txt\.sh\\nx x .*\[cut: [\d,]+ more characters\]/);
  const buttons = t.editor.dialog.locator(".dialog-buttons").getByRole("button");
  expect(await buttons.allInnerTexts()).toEqual(expect.arrayContaining(["Allow Once", "Later", "Reject", "Review…"]));
  expect(await t.editor.dialog.locator(":focus").innerText()).toBe("Review…");
  const clipped = (element) => element.scrollHeight > element.clientHeight + 1;
  expect(await t.editor.dialog.locator(".dialog-message-container").evaluate(clipped)).toBe(false);
  await screenshot(t.editor.page, "long-command");

  await t.editor.press("Review…");
  await t.editor.page.locator(".view-line", { hasText: /rm\s-r\ssrc/ }).waitFor();
  await screenshot(t.editor.page, "review-request");
  await titleButton("Reject").click();
  expect(await turn.done()).toBe("no");
});

test("Review opens a read-only diff, leaves the question open, and the title bar answers it", async () => {
  const turn = await t.start((agent) => agent.write("notes.txt", "one\n2\n"));
  await t.editor.press("Review…");
  const diff = t.editor.page.locator(".monaco-diff-editor");
  await diff.locator(".modified .view-line", { hasText: "2" }).click();
  await t.editor.page.keyboard.type("typed ");
  expect([await diff.innerText(), t.scratch.read("notes.txt")]).toEqual([
    expect.not.stringContaining("typed"),
    "one\ntwo\n",
  ]);
  await screenshot(t.editor.page, "review-diff");
  await titleButton("Allow Once").click();
  expect([await turn.done(), t.scratch.read("notes.txt")]).toEqual(["written", "one\n2\n"]);
  await diff.waitFor({ state: "detached" });
});

test("Escape leaves the question on its card, with the agent's options, a badge and the status bar", async () => {
  const turn = await t.start((agent) => agent.askEdit("later.txt"));
  await t.editor.dialog.waitFor();
  await t.editor.page.keyboard.press("Escape");
  await expect
    .poll(() => t.chat.locator(".waiting .offered li").allInnerTexts())
    .toEqual(["Always allow", "Allow", "Never", "Reject"]);
  expect(await waiting().innerText()).toContain("1 waiting");
  await t.editor.page.locator('.activitybar .badge[aria-label*="1 request waiting"]').waitFor();
  await waiting().click();
  await t.editor.press("Later");
  await cardButton("Allow Once").click();
  expect(await turn.done()).toBe("yes");
  await waiting().waitFor({ state: "detached" });
  await t.chat.getByText("You allowed it.").waitFor();
});

test("three requests take turns in one modal, and each gets its own answer", async () => {
  const turn = await t.start((agent) => Promise.all(["a.txt", "b.txt", "c.txt"].map((name) => agent.askEdit(name))));
  for (const [name, button] of [
    ["a.txt", "Allow Once"],
    ["b.txt", "Reject"],
    ["c.txt", "Allow Once"],
  ]) {
    await t.editor.dialog.getByText(`File: ${name}`).waitFor();
    expect(await t.editor.dialog.count()).toBe(1);
    await t.editor.press(button);
  }
  expect(await turn.done()).toEqual(["yes", "no", "yes"]);
});

test("Enter twice approves neither of two requests, and Stop drops the one that was never shown", async () => {
  const turn = await t.start((agent) => Promise.all([agent.askEdit("a.txt"), agent.askEdit("b.txt")]));
  await t.editor.dialog.waitFor();
  await t.editor.page.keyboard.press("Enter");
  await t.editor.page.locator(".monaco-diff-editor").waitFor();
  await t.editor.page.keyboard.press("Enter");
  await cardButton("Stop").click();
  expect(await turn.done()).toEqual(["cancelled", "cancelled"]);
  await t.editor.page.locator(".monaco-diff-editor").waitFor({ state: "detached" });
  await t.editor.page.waitForTimeout(500);
  expect(await t.editor.dialog.count()).toBe(0);
});

test("Allow on a modal whose turn has ended does nothing, and says so", async () => {
  const turn = await t.start(async (agent) => {
    void agent.write("late.txt", "x");
    while (!agent.require("node:fs").existsSync(agent.path("go"))) await agent.sleep(20);
  });
  await t.editor.dialog.waitFor();
  t.scratch.write("go", "");
  await turn.done();
  await t.editor.press("Allow Once");
  await t.editor.page.locator(".notification-toast", { hasText: "no longer waiting" }).waitFor();
  expect([t.scratch.exists("late.txt"), t.scratch.reasons().at(-2)]).toEqual([false, "turn-ended"]);
});

test("the modal waits while the user types, and keys that reach it anyway decide nothing", async () => {
  const turn = await t.start(async (agent) => {
    while (!agent.require("node:fs").existsSync(agent.path("typing"))) await agent.sleep(20);
    return agent.askRun("rm -r src");
  });
  const { keyboard } = t.editor.page;
  await t.editor.openFile("draft.txt");
  await keyboard.type("so ", { delay: 80 });
  t.scratch.write("typing", "");
  await keyboard.type("it goes on and on and on", { delay: 80 });
  await waiting().waitFor();
  expect(await t.editor.dialog.count()).toBe(0);
  await t.editor.page.locator(".view-line", { hasText: "so it goes on and on and on" }).waitFor();

  await t.editor.dialog.getByRole("button", { name: "Allow Once" }).focus();
  await keyboard.press("Space");
  await t.editor.dialog.getByText("while you were typing").waitFor();
  await t.editor.page.waitForTimeout(1600);
  await t.editor.press("Reject");
  expect(await turn.done()).toBe("no");
});
