import { expect, test } from "vitest";
import { RESUMES } from "../support/sandbox";
import { shareEditor } from "../support/shared-editor";
import { screenshot } from "../support/workbench";

const t = shareEditor(
  { ".env": "KEY=sesame\n" },
  { "gatehouse.profiles": { loose: { policy: "ask", sandbox: "off" } } },
  RESUMES,
);
const run = async (line) => (await t.start((agent, command) => agent.shell(command), line)).done();
async function switchTo(profile) {
  await t.chat.locator(".profile").click();
  await t.editor.page.locator(".quick-input-widget input").fill(profile);
  await t.editor.pick(profile);
}

test("the chat lists a hidden secret, explains the failure, and one offer lifts it for the same conversation", async () => {
  await t.chat.getByText("The sandbox hides these secret files: .env").waitFor();
  expect((await run("cat .env")).status).toBe(1);
  await t.chat.getByText("could not read .env").waitFor();
  await screenshot(t.editor.page, "sandbox");
  await t.chat.getByRole("button", { name: "Make .env Readable…" }).last().click();
  await t.editor.press("Add to readable");
  await t.chat.getByText("is now in readable").waitFor();
  expect((await run("cat .env")).output).toBe("KEY=sesame\n");
});

test("the mark follows the sandbox that the agent is really in", async () => {
  await t.chat.getByRole("img", { name: "the workspace can be written" }).waitFor();
  await switchTo("read-only");
  await t.chat.getByRole("img", { name: /can be written.*applies to it when/ }).waitFor();
  expect((await run("touch a")).status).toBe(1);
  await t.chat.getByRole("img", { name: "the workspace is read-only" }).waitFor();
  await switchTo("loose");
  await t.chat.locator(".profile", { hasText: "loose" }).waitFor();
  expect((await run("touch ../outside/a")).status).toBe(0);
  await t.chat.getByText("not sandboxed", { exact: true }).waitFor();
  await t.editor.page.locator(".statusbar-item", { hasText: "loose (not sandboxed)" }).waitFor();
  await screenshot(t.editor.page, "not-sandboxed");
});
