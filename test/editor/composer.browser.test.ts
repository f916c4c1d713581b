import { expect, test } from "vitest";
import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const values = [
  { value: "small", name: "Small" },
  { value: "large", name: "Large" },
];
const t = shareEditor(
  { "src/main.ts": "one\ntwo\n", "broken.json": "{ nope }" },
  {},
  {
    always: String(async (agent, text) => {
      agent.update({
        sessionUpdate: "available_commands_update",
        availableCommands: [{ name: "review", description: "Look" }],
      });
      if (text === "wait") await agent.cancelled();
      while (text === "hold" && !agent.require("node:fs").existsSync(agent.path("go"))) await agent.sleep(20);
    }),
    hello: { agentCapabilities: { promptCapabilities: { image: true, embeddedContext: true } } },
    session: {
      configOptions: [
        { id: "model", name: "Model", category: "model", type: "select", currentValue: "small", options: values },
        { id: "fast", name: "Fast", type: "boolean", currentValue: false },
      ],
    },
  },
);
const box = () => t.chat.getByLabel("Message", { exact: true });
const last = (method) => t.scratch.received().findLast((message) => message.method === method)?.params;
const sent = () => last("session/prompt")?.prompt ?? [];

test("@ completes files and folders, and / the agent's commands", async () => {
  await box().pressSequentially("Read @mai");
  await t.chat.getByRole("option", { name: /main\.ts/ }).waitFor();
  await screenshot(t.editor.page, "mentions");
  await box().press("Enter");
  await box().pressSequentially("and @sr");
  await t.chat.getByRole("option").first().filter({ hasNotText: "main" }).click();
  await box().press("Enter");
  await expect
    .poll(sent)
    .toMatchObject([
      { text: expect.stringContaining("Read @src/main.ts and @src/") },
      { type: "resource_link", uri: `file://${t.scratch.path("src/main.ts")}` },
      { type: "resource_link", name: "src" },
    ]);
  await t.editor.idle();
  await box().pressSequentially("/re");
  await t.chat.getByRole("option", { name: /review/ }).waitFor();
  await box().press("Tab");
  expect(await box().inputValue()).toBe("/review ");
  await box().fill("");
});

test("the selection, a file's problems and a pasted image are attached", async () => {
  await t.editor.openFile("main.ts");
  await t.editor.page.keyboard.press("Shift+End");
  await t.editor.command("Add to Gatehouse Chat");
  await t.chat.locator(".chip", { hasText: "src/main.ts:1" }).waitFor();
  await t.editor.openFile("broken.json");
  await t.editor.page.locator(".squiggly-error").first().waitFor();
  await t.chat.getByRole("button", { name: /^Attach/ }).click();
  await t.editor.pick("Problems");
  await t.chat.locator(".chip", { hasText: "Problems" }).waitFor();
  await box().evaluate((element) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["abc"], "shot.png", { type: "image/png" }));
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await t.chat.locator(".chip", { hasText: "shot.png" }).waitFor();
  await t.editor.send("Look");
  await expect
    .poll(sent)
    .toMatchObject([
      { text: "Look" },
      { resource: { text: "src/main.ts:1:\none" } },
      { resource: { text: expect.stringMatching(/1:3 Error/) } },
      { type: "image", data: btoa("abc") },
    ]);
});

test("the explorer's menu adds a folder", async () => {
  await t.editor.command("View: Show Explorer");
  await t.editor.page.getByRole("treeitem", { name: "src", exact: true }).click({ button: "right" });
  await t.editor.page.getByRole("menuitem", { name: "Add to Gatehouse Chat" }).click({ delay: 300 });
  await (await t.editor.chat()).getByRole("button", { name: "Remove src/" }).click();
  expect(await (await t.editor.chat()).locator(".chip").count()).toBe(0);
});

test("a message is queued behind the turn, and Stop hands a queued one back", async () => {
  await t.editor.send("hold");
  await t.chat.getByRole("button", { name: "Stop", exact: true }).waitFor();
  await t.editor.send("next");
  await t.chat.locator(".queued").getByText("next").waitFor();
  await expect.poll(sent).toEqual([{ type: "text", text: "hold" }]);
  t.scratch.write("go", "");
  await expect.poll(() => sent()[0].text).toBe("next");
  await t.editor.idle();
  await t.editor.send("wait");
  await expect.poll(() => sent()[0].text).toBe("wait");
  await t.editor.send("never sent");
  await t.chat.locator(".queued").getByText("never sent").waitFor();
  await t.chat.getByRole("button", { name: "Stop", exact: true }).click();
  await expect.poll(() => box().inputValue()).toBe("never sent");
  expect(sent()[0].text).toBe("wait");
});

test("the model and other options are picked", async () => {
  await t.chat.getByRole("button", { name: "Model: Small" }).click();
  await t.editor.pick("Large");
  await t.chat.getByRole("button", { name: "Model: Large" }).waitFor();
  await t.chat.getByRole("button", { name: "Options" }).click();
  await t.editor.pick("Fast");
  await t.editor.pick(/^On/);
  await expect
    .poll(() => last("session/set_config_option"))
    .toMatchObject({ configId: "fast", type: "boolean", value: true });
});

test("Up recalls a prompt, an input method's Enter sends nothing, and a draft outlives a reload", async () => {
  await t.editor.send("remember me");
  await t.chat.locator(".user").waitFor();
  await box().press("ArrowUp");
  expect(await box().inputValue()).toBe("remember me");
  await box().fill("にほん");
  await box().dispatchEvent("keydown", { key: "Enter", isComposing: true });
  expect(await box().inputValue()).toBe("にほん");
  await t.editor.page.waitForTimeout(1000);
  await t.editor.reload();
  t.chat = await t.editor.chat();
  await t.chat.locator(".user", { hasText: "remember me" }).waitFor();
  await t.chat.getByText("cannot resume a session, so this one is read-only").waitFor();
  await t.chat.getByRole("button", { name: /afresh/i }).click();
  await expect.poll(() => box().inputValue()).toBe("にほん");
});
