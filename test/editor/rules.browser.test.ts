import { expect, test } from "vitest";
import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const t = shareEditor(
  { "src/a.ts": "", "../outside/lib.md": "a library\n" },
  { "gatehouse.profiles": { ask: { terminal: { enabled: true } } } },
);
const saved = () => JSON.parse(t.scratch.read("../data/Machine/settings.json"))["gatehouse.profiles"].ask;
const rows = () => t.editor.page.locator(".quick-input-list .monaco-list-row");

test("Always Allow on `npm test` spares its variants, not what is chained to it, and Decisions names the rule", async () => {
  const turn = await t.start(async (agent) => [
    await agent.askRun("npm test"),
    await agent.askRun("npm test -- -u"),
    await agent.askRun("npm test && rm -r src"),
  ]);
  await t.editor.dialog.waitFor();
  await screenshot(t.editor.page, "always-modal");
  await t.editor.press("Always Allow…");
  await expect
    .poll(() => rows().allInnerTexts())
    .toEqual([
      expect.stringMatching(/exact command[^]*this session[^]*allow exactly "npm test"/),
      expect.stringMatching(/subcommand[^]*this session[^]*allow command "npm test"/),
      expect.stringMatching(/exact command[^]*this workspace/),
      expect.stringMatching(/subcommand[^]*this workspace/),
    ]);
  await screenshot(t.editor.page, "always-pick");
  await rows().nth(3).click();
  await t.editor.dialog.getByText("Command: npm test && rm -r src").waitFor();
  await t.editor.press("Reject");
  expect(await turn.done()).toEqual(["yes", "yes", "no"]);
  expect(saved()).toEqual({
    terminal: { enabled: true },
    rules: [{ decision: "allow", command: "npm test", workspace: t.scratch.workspace }],
  });
  expect(t.scratch.exists(".vscode")).toBe(false);
  const spared = (await t.editor.decisions()).locator(".decision", { hasText: "npm test -- -u" });
  expect(await spared.innerText()).toContain('Rule: allow command "npm test", from gatehouse.profiles.ask.rules[0]');
  await screenshot(t.editor.page, "always-done");
});

test("a session's rule, chosen on the card, answers the queued request too, and ends with the session", async () => {
  const editBoth = (agent) => Promise.all([agent.askEdit("src/a.ts"), agent.askEdit("src/b.ts")]);
  const turn = await t.start(editBoth);
  await t.editor.press("Review…");
  await t.chat.getByRole("button", { name: "Always Allow…" }).first().click();
  await t.editor.pick("This folder");
  expect([await turn.done(), await t.editor.dialog.count()]).toEqual([["yes", "yes"], 0]);
  expect(t.scratch.records().at(-1).rule).toMatchObject({ path: "src/**", origin: "this session" });

  await t.editor.newSession();
  const again = await t.start((agent) => agent.askEdit("src/a.ts"));
  await t.editor.press("Reject");
  expect(await again.done()).toBe("no");
});

test("the pickers in the status bar and the chat switch the profile and narrow it", async () => {
  await t.editor.page.locator('.statusbar-item[id$=".profile"]').click();
  await rows().first().waitFor();
  await screenshot(t.editor.page, "profiles");
  await t.editor.pick("auto-edit");
  await t.chat.locator(".profile", { hasText: "auto-edit" }).click();
  await t.editor.page.locator(".quick-input-widget input").fill("Paths");
  await t.editor.pick("Paths…");
  await t.editor.page.getByPlaceholder("docs/**").fill("docs/**");
  await t.editor.page.keyboard.press("Enter");
  await t.chat.locator(".profile", { hasText: "auto-edit · docs/**" }).click();
  await t.editor.page.locator(".quick-input-widget input").fill("Ceiling");
  await t.editor.pick("Ceiling…");
  await t.editor.pick("reads-and-edits");
  await t.chat.locator(".profile", { hasText: "auto-edit · reads-and-edits · docs/**" }).waitFor();
  const turn = await t.start(async (agent) => [
    await agent.askEdit("docs/a.md"),
    await agent.askEdit("src/a.ts"),
    await agent.askRun("ls"),
  ]);
  expect(await turn.done()).toEqual(["yes", "no", "no"]);
});

test("a refusal for scope offers to make the folder readable", async () => {
  const read = (agent) => agent.read("../outside/lib.md");
  await (await t.start(read)).done();
  await t.chat.getByRole("button", { name: "Make Folder Readable…" }).click();
  expect(await t.editor.modalText()).toContain(t.scratch.outside);
  await t.editor.press("Add to readable");
  await t.chat.getByText("is now in readable").waitFor();
  expect([await (await t.start(read)).done(), saved().readable]).toEqual(["a library\n", [t.scratch.outside]]);
});

test("a lent command's output shows in its card while it runs", async () => {
  const turn = await t.start((agent) => agent.run({ command: "printf '\\033[31mstep %s\\033[0m\\n' 1 2 3; sleep 60" }));
  await t.editor.press("Allow Once");
  await t.chat.getByLabel("Terminal output").getByText("step 1 step 2 step 3").waitFor();
  await t.chat.getByRole("button", { name: "Stop", exact: true }).click();
  expect((await turn.done()).exitStatus.signal).toBe("SIGTERM");
  await screenshot(t.editor.page, "terminal");
});

test("Check an Action shows the verdict and each step, and runs nothing", async () => {
  await t.editor.command("Gatehouse: Check an Action…");
  await t.editor.pick("Run a command");
  await t.editor.page.getByPlaceholder("npm test").fill("echo x > .vscode/tasks.json");
  await t.editor.page.keyboard.press("Enter");
  expect(await t.editor.modalText()).toMatch(
    /Verdict: ask[^]*ceiling, passed[^]*location, passed[^]*policy, asks.*protected files/,
  );
  await screenshot(t.editor.page, "check");
  await t.editor.page.keyboard.press("Escape");
  expect(t.scratch.exists(".vscode")).toBe(false);
});

test("settings.json marks a wrong value, and completes a rule's keys", async () => {
  t.scratch.write(".vscode/settings.json", '{ "gatehouse.restrict": { "rules": [{ "decision": "allow", \n\n}] } }');
  await t.editor.openFile("settings.json");
  await t.editor.page.locator(".squiggly-warning").first().waitFor();
  for (const key of ["Control+Home", "ArrowDown", "Control+Space"]) await t.editor.page.keyboard.press(key);
  await expect.poll(() => t.editor.page.locator(".suggest-widget").innerText()).toMatch(/command[^]*host[^]*path/);
});
