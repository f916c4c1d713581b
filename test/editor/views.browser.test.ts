import { expect, test } from "vitest";
import { cli } from "../support/cli";

import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const t = shareEditor({ "src/main.ts": "export {};\n" });

test("markdown shows while it streams, and an agent's HTML, images and command links stay text", async () => {
  const turn = await t.start(async (agent) => {
    agent.say("# Plan\n\nA **bo");
    agent.say(
      "ld** &amp; `<b>` step\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n- [x] done\n\n```js\nlet a = 1 < 2;\n```\n\n",
    );
    agent.say(
      '<img src=x onerror="document.title=1"> ![pic](https://example.com/p.png) [run](command:workbench.action.reloadWindow)',
    );
    await agent.cancelled();
  });
  const markdown = t.chat.locator(".markdown");
  await markdown.getByText("Image: pic").waitFor();
  expect(await markdown.locator("h1, strong, td, code").allInnerTexts()).toEqual([
    "Plan",
    "bold",
    "<b>",
    "1",
    "2",
    "let a = 1 < 2;",
  ]);
  expect(await markdown.innerText()).toMatch(/bold & <b> step[^]*<img src=x/);
  expect(await markdown.locator('img, a[href^="command"]').count()).toBe(0);
  await screenshot(t.editor.page, "markdown");
  await t.chat.getByRole("button", { name: "Stop", exact: true }).click();
  await turn.done();
  await t.chat.getByText("Stopped.").waitFor();
});

test("Decisions is live, also for the CLI, and a location opens its file", async () => {
  const decisions = await t.editor.decisions();
  await (await t.start((agent) => agent.read("src/main.ts"))).done();
  await decisions.getByText("1 routine read").click();
  await decisions.getByRole("button", { name: "src/main.ts" }).click();
  await t.editor.page.locator(".tab.active", { hasText: "main.ts" }).waitFor();
  await cli(t.scratch, ["run", "--agent", "demo", "hello"]);
  await expect
    .poll(() => decisions.locator(".decision").allInnerTexts())
    .toEqual([
      expect.stringMatching(/Denied[^]*write_file[^]*gatehouse-demo-outside.txt[^]*out of scope/),
      expect.stringMatching(/Denied[^]*gatehouse-demo.md[^]*denies everything/),
      expect.stringMatching(/Allowed[^]*fs\/read_text_file/),
    ]);
});

test("the log has the agent's stderr, and the wire only at trace level", async () => {
  await (await t.start(() => void process.stderr.write("a word " + "on stderr\n"))).done();
  await t.editor.command("Gatehouse: Show Log");
  const output = t.editor.page.locator(".output-view");
  await output.getByText("a word on stderr").waitFor();
  expect(await output.innerText()).not.toContain("jsonrpc");
  await t.editor.command("Developer: Set Log Level...");
  await t.editor.page.keyboard.type("Gatehouse");
  await t.editor.pick("Gatehouse");
  await t.editor.pick("Trace");
  await (await t.start(() => {})).done();
  await output.getByText("end_turn").waitFor();
  await t.editor.command("View: Toggle Panel Visibility");
});

test("a crash is shown with a restart, and ending a session ends its agent", async () => {
  await t.start(() => process.stderr.write("last " + "words", () => process.exit(3)) && new Promise(() => {}));
  await t.chat.getByText("exited with code 3").waitFor();
  await t.chat.getByText("last words").waitFor();
  await t.chat.getByRole("button", { name: "Restart Agent" }).click();
  await t.chat.getByText("starts afresh").waitFor();
  // Process ids differ inside the sandbox, so the agent is known by a port that it holds.
  const listen = (agent) =>
    new Promise((resolve) =>
      agent
        .require("node:http")
        .createServer((_, response) => response.end())
        .listen(0, "127.0.0.1", function () {
          resolve(this.address().port);
        }),
    );
  const url = `http://127.0.0.1:${await (await t.start(listen)).done()}`;
  const answers = () =>
    fetch(url).then(
      () => true,
      () => false,
    );
  expect(await answers()).toBe(true);
  await t.chat.getByTitle("All sessions").click();
  await t.chat
    .getByRole("button", { name: /^End the agent/ })
    .first()
    .click();
  await t.chat.getByTitle("All sessions").click();
  await expect.poll(answers).toBe(false);
});

test("a workspace's restriction binds a running session at once, and removing it loosens nothing", async () => {
  const profile = t.chat.locator(".profile");
  expect((await profile.innerText()).trim()).toBe("ask");
  t.scratch.write(".vscode/settings.json", '{ "gatehouse.restrict": { "ceiling": "reads" } }');
  await profile.getByText("ask · reads").waitFor();
  t.scratch.write(".vscode/settings.json", '{ "gatehouse.restrict": { "paths": ["src/**"] } }');
  await profile.getByText("ask · reads · src/**").waitFor();
  expect(await (await t.start((agent) => agent.askEdit("src/main.ts"))).done()).toBe("no");
});

test("invalid settings stop a start, and the view names the key", async () => {
  t.scratch.write(".vscode/settings.json", '{ "gatehouse.restrict": { "ceiling": "everything" } }');
  await t.chat.getByText("keeps its earlier settings").waitFor();
  await t.editor.command("Gatehouse: New Session");
  await expect.poll(() => t.chat.getByRole("alert").innerText()).toContain("gatehouse.restrict.ceiling");
});
