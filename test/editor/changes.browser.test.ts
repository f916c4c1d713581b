import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { asUser } from "../support/sandbox";
import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const FILES = {
  "notes.txt": "one\ntwo\n",
  "mine.json": "{}",
  "theirs.json": "{}",
  ".gitignore": "dist/\n",
  "dist/out": "",
  "../home/.gitconfig": "[user]\nname = T\nemail = t@example.com\n",
};
const t = shareEditor(FILES, {
  "gatehouse.defaultProfile": "auto-edit",
  "editor.formatOnSave": true,
  "files.autoSave": "afterDelay",
  "files.autoSaveDelay": 200,
  "editor.autoClosingBrackets": "never",
});
const button = (name) => t.chat.getByRole("button", { name, exact: true }).last();

test("a write behind the gate's back is flagged, shown as a diff, undone and redone", async () => {
  await (
    await t.start(async (agent) => [
      await agent.write("approved.txt", "fine\n"),
      agent.shell("sed -i s/two/sneaked/ notes.txt"),
    ])
  ).done();
  expect(await t.chat.getByRole("alert").innerText()).toMatch(/1 file changed.*no approval.*another program/);
  expect(await t.chat.locator(".changes li").allInnerTexts()).toEqual([
    expect.stringMatching(/notes.txt \+1 −1 not approved/),
    expect.stringMatching(/approved.txt new, \+1/),
  ]);
  await (await t.editor.decisions()).locator(".decision", { hasText: /Unapproved[^]*notes.txt/ }).waitFor();

  await button("notes.txt").click();
  await t.editor.page.locator(".monaco-diff-editor .modified").getByText("sneaked").waitFor();
  await screenshot(t.editor.page, "unapproved");
  await button("Show All").click();
  await t.editor.page.locator(".multiDiffEditor").getByText("fine").waitFor();

  await button("Undo notes.txt").click();
  await t.chat.getByText("1 file restored").waitFor();
  expect([t.scratch.read("notes.txt"), t.scratch.exists("approved.txt")]).toEqual(["one\ntwo\n", true]);
  await screenshot(t.editor.page, "undone");
  await button("Redo").click();
  await expect.poll(() => t.scratch.read("notes.txt")).toContain("sneaked");
  await t.chat.getByRole("button", { name: "Undo Turn" }).click();
  await expect
    .poll(() => [t.scratch.read("notes.txt"), t.scratch.exists("approved.txt")])
    .toEqual(["one\ntwo\n", false]);
});

test("Undo From Here goes back over two turns", async () => {
  for (const text of ["first\n", "second\n"])
    await (await t.start((agent, content) => agent.write("notes.txt", content), text)).done();
  await button("Undo From Here").click();
  await expect.poll(() => t.scratch.read("notes.txt")).toBe("one\ntwo\n");
});

test("an ordinary working session raises no alarm: autosave, format on save, a build watcher and a branch switch", async () => {
  asUser(
    t.scratch,
    "git init -qb main; git add .; git commit -qm one; git checkout -qb other; echo x >> notes.txt; git commit -qam two; git checkout -q main",
  );
  const watcher = spawn(
    process.execPath,
    ["-e", 'setInterval(() => require("fs").writeFileSync("dist/out", `${Date.now()}`), 20)'],
    { cwd: t.scratch.workspace },
  );
  onTestFinished(() => void watcher.kill());
  await t.editor.openFile("theirs.json");
  const turn = await t.start(async (agent) => {
    agent.say("Under " + "way.");
    while (!agent.require("node:fs").existsSync(agent.path("dist/go"))) await agent.sleep(20);
    return agent.write("theirs.json", '{"agent":1}');
  });
  await t.chat.getByText("Under way.").waitFor();
  await t.editor.openFile("mine.json");
  const { keyboard } = t.editor.page;
  for (const key of ["Control+A", "Delete"]) await keyboard.press(key);
  await keyboard.type("[1,2]");
  await expect.poll(() => t.scratch.read("mine.json")).toBe("[1,2]");
  await expect
    .poll(() => keyboard.press("Control+S").then(() => t.scratch.read("mine.json")), { interval: 500 })
    .toMatch(/\[\n\s+1,/);
  asUser(t.scratch, "git checkout -q other; touch dist/go");
  await turn.done();
  expect(t.scratch.read("theirs.json")).toMatch(/\{\n\s+"agent": 1/);
  expect(await t.chat.locator(".changes li").allInnerTexts()).toEqual([
    expect.stringMatching(/mine.json.*saved by you/),
    expect.stringMatching(/notes.txt.*git checkout/),
    expect.stringMatching(/theirs.json \+3 −1\s*$/),
  ]);
  expect(await t.chat.getByRole("alert").count()).toBe(0);

  await button("Undo Turn").click();
  expect(await t.editor.modalText()).toContain("HEAD has moved");
  await t.editor.press("Undo");
  await expect.poll(() => t.scratch.read("theirs.json")).toBe("{}");
  expect(t.scratch.read("mine.json")).toMatch(/\[\n\s+1,/);
});
