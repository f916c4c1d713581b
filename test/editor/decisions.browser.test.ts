import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { EPOCH, record, writeSegment } from "../support/history";
import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const rules = [{ decision: "deny", command: "git push", why: "I push myself" }];
const t = shareEditor({ "src/main.ts": "export {};\n", "notes.md": "" }, { "gatehouse.profiles": { ask: { rules } } });

let view;
const rows = () => view.locator(".decision .command, .decision .location .path").allInnerTexts();
const button = (name) => view.getByRole("button", { name, exact: typeof name === "string" });
const savedRules = () =>
  JSON.parse(readFileSync(join(t.scratch.root, "data/Machine/settings.json"), "utf8"))["gatehouse.profiles"].ask.rules;

beforeEach(async () => {
  if (view) return void (view = await t.editor.decisions());
  const here = {
    workspace: t.scratch.workspace,
    cwd: t.scratch.workspace,
    agent: "earlier",
    kind: "execute",
    tool: "shell",
  };
  const yesterday = (Date.now() - EPOCH) / 1000 - 86_400;
  writeSegment(
    t.scratch.state,
    "a",
    [0, 1, 2].map((step) => record(yesterday + step, { ...here, command: "npm run lint", waitedMs: 900 })),
  );
  writeSegment(t.scratch.state, "b", [record(yesterday, { session: "elsewhere", command: "make", kind: "execute" })]);
  const turn = await t.start(async (agent) => {
    for (const name of ["src/main.ts", "notes.md"]) await agent.read(name);
    await agent.askRun("git push origin main");
    await agent.askEdit("src/main.ts", "export const a = 1;\n", { toolCallId: "edit" });
    await agent.write("src/main.ts", "export const a = 1;\n");
    agent.update({ sessionUpdate: "tool_call_update", toolCallId: "edit", status: "completed" });
    for (let line = 0; line < 120; line++)
      agent.update({
        sessionUpdate: "tool_call",
        toolCallId: `${line}`,
        title: "Think",
        kind: "think",
        status: "completed",
      });
  });
  await t.editor.press("Allow Once");
  await turn.done();
  await t.editor.page.setViewportSize({ width: 1280, height: 1400 });
  view = await t.editor.decisions();
});

const ALL = ["src/main.ts", "src/main.ts", "git push origin main", "npm run lint", "npm run lint", "npm run lint"];

test("decisions are grouped by turn, and found by text, outcome, agent, workspace, time and file", async () => {
  await expect.poll(rows).toEqual(ALL);
  expect(await view.locator(".turn").allInnerTexts()).toEqual([
    expect.stringMatching(/^scripted · ask[^]*2 routine reads/),
    expect.stringMatching(/^earlier/),
  ]);
  await screenshot(t.editor.page, "decisions");

  await view.getByLabel("Search decisions").fill("NOTES");
  await expect.poll(rows).toEqual(["notes.md"]);
  await view.getByLabel("Search decisions").fill("no such thing");
  await button("Clear the filters").click();
  await button("Denied: 1").click();
  await expect.poll(rows).toEqual(["git push origin main"]);
  await button("Denied: 1").click();

  await button("Filters").click();
  await view.getByRole("combobox", { name: "Agent" }).selectOption({ label: "earlier (3)" });
  await expect.poll(rows).toEqual(ALL.slice(3));
  await screenshot(t.editor.page, "decisions-filters");
  await button("Remove the filter earlier").click();
  await view.getByRole("combobox", { name: "Workspace" }).selectOption({ label: "/w (1)" });
  await expect.poll(rows).toEqual(["make"]);
  await button("Remove the filter /w").click();
  await view.getByRole("combobox", { name: "Time" }).selectOption("Last hour");
  await expect.poll(rows).toEqual(ALL.slice(0, 3));
  await view.getByRole("combobox", { name: "Time" }).selectOption({ label: "All" });
  await button("Filters").click();

  await expect.poll(rows).toEqual(ALL);
  await view.locator(".timeline button").first().click();
  await expect.poll(async () => [...new Set(await rows())]).toEqual(["npm run lint"]);
  await button(/^Remove the filter/).click();

  await t.editor.openFile("notes.md");
  await t.editor.page.locator(".monaco-editor.focused .view-lines").click({ button: "right" });
  await t.editor.page.getByRole("menuitem", { name: "Show Decisions for This File" }).click({ delay: 200 });
  await expect.poll(rows).toEqual(["notes.md"]);
  await button("Remove the filter notes.md").click();
});

test("a decision explains itself, and leads to its diff, its card and its rule", async () => {
  const { page } = t.editor;
  const edit = view.locator(".decision", { hasText: "You allowed it" }).first();
  await edit.locator(".head").click();
  await expect
    .poll(() => edit.locator(".explanation").innerText())
    .toMatch(
      /Ceiling\s+edit is in "unrestricted"[^]*src\/main.ts is in scope[^]*no allow rule covers it[^]*"Allow" allows it once[^]*You, after [\d.]+ s[^]*Sandbox\s+on[^]*completed[^]*\+1 −1/,
    );
  await edit.getByTitle("Show the diff").click();
  await page.locator(".tab.active", { hasText: "main.ts (this turn)" }).waitFor();
  await edit.getByText("Show in Chat").click();
  const card = t.chat.locator('.card[aria-current="true"]');
  await expect
    .poll(() => card.evaluate((element) => Math.abs(element.getBoundingClientRect().top) < innerHeight))
    .toBe(true);
  expect(await card.innerText()).toContain("src/main.ts");
  await screenshot(page, "decisions-explained");

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await edit.getByText("Copy Tool Name").click();
  await expect.poll(clipboard).toBe("edit");
  await edit.getByText("Copy Record").click();
  await expect.poll(clipboard).toContain('"reason": "allowed-by-user"');

  await t.chat.locator(".card", { hasText: "git push" }).getByTitle("Show in Decisions").click();
  await expect.poll(rows).toEqual(["git push origin main"]);
  await view.getByText("Show Rule").click();

  await page.locator('.monaco-editor[data-uri$="Machine/settings.json"] .selected-text').first().waitFor();
  await page.keyboard.press("Control+c");
  await expect
    .poll(async () => (await clipboard()).replace(/\s/g, ""))
    .toBe(JSON.stringify(rules[0]).replace(/\s/g, ""));
  await page.locator(".monaco-modal-editor-block .codicon-close").first().click();
  await button("Remove the filter One decision").click();
});

test("replay lists what another profile would change, and follows an edit of it; a suggestion is saved only by a click", async () => {
  await button("Replay").click();
  await view.getByText("Of 8 decisions, none would change.").waitFor();
  await view.getByLabel("Under the profile").selectOption("read-only");
  await view.getByText("Of 8 decisions, 5 would be denied.").waitFor();
  expect(await view.locator(".decision").first().innerText()).toMatch(/Allowed[^]*Would be denied/);
  await screenshot(t.editor.page, "decisions-replay");
  await view.getByLabel("Under the profile").selectOption("ask");

  await button("Suggestions").click();
  await expect
    .poll(() => view.locator(".suggestion").allInnerTexts())
    .toEqual([expect.stringMatching(/spared 3 prompts\s+allow exactly "npm run lint"/)]);
  await screenshot(t.editor.page, "decisions-suggest");
  expect(savedRules()).toEqual(rules);
  await button("Add Rule").click();
  await view.getByText("Nothing to suggest").waitFor();
  expect(savedRules()).toEqual([
    ...rules,
    { decision: "allow", command: "npm run lint", exact: true, workspace: t.scratch.workspace },
  ]);

  await button("Replay").click();
  await view.getByText("Of 8 decisions, 3 would be allowed.").waitFor();
  await view.locator(".decision .head").first().click();
  await view.getByText("Make a Rule…").click();
  await t.editor.pick("Deny this subcommand");
  await view.getByText("Of 8 decisions, 3 would be denied.").waitFor();
  expect(await (await t.start((agent) => agent.askRun("npm run lint -- --fix"))).done()).toBe("no");
  await button("History").click();
});

test("a damaged line is reported, the filtered decisions are exported, and clearing asks first", async () => {
  const { state, home } = t.scratch;
  await view.getByLabel("Search decisions").fill("git push");
  await expect.poll(rows).toEqual(["git push origin main"]);
  await t.editor.command("Gatehouse: Export Decisions…");
  await t.editor.pick("CSV");
  await expect
    .poll(() => t.editor.page.locator(".quick-input-widget input").inputValue())
    .toBe(`${home}/decisions.csv`);
  await t.editor.page.keyboard.press("Enter");
  await t.editor.page.locator(".notifications-toasts").getByText("Exported 1 decision").waitFor();
  expect(t.scratch.read(`${home}/decisions.csv`).split("\r\n")).toEqual([
    expect.stringMatching(/^\uFEFFtime,outcome/),
    expect.stringContaining('"git push origin main"'),
    "",
  ]);
  await view.getByLabel("Search decisions").fill("");

  appendFileSync(join(state, "history/a.jsonl"), '{"v":1,"id":"to');
  await view.getByText("Passed over 1 damaged line").waitFor();
  await t.editor.command("Gatehouse: Clear Decisions…");
  await t.editor.press("Cancel");
  expect(readdirSync(join(state, "history"))).not.toEqual([]);
  await t.editor.command("Gatehouse: Clear Decisions…");
  await t.editor.press("Clear All");
  await view.getByText("No decisions in this workspace yet").waitFor();
  expect(readdirSync(join(state, "history"))).toEqual([]);
});
