import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cleanEnv } from "../support/cli";
import { CACHE } from "../support/provision.mjs";
import { useScratch } from "../support/scratch";
import { drive, launchBrowser, screenshot, startEditor } from "../support/workbench";

test("npm start serves the sample behind a password, and the walkthrough leads to an approved edit and its undo", async () => {
  const scratch = useScratch();
  // A copy, since the build would replace dist/ under the other tests.
  for (const part of [
    "src",
    "media",
    "test/support",
    "package.json",
    "tsconfig.json",
    "esbuild.mjs",
    ".vscodeignore",
    "README.md",
    "LICENSE",
  ]) {
    cpSync(part, scratch.path(part), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), scratch.path("node_modules"));
  const env = cleanEnv(scratch, { GATEHOUSE_CACHE: CACHE, TMPDIR: scratch.root, npm_config_update_notifier: "false" });
  const start = spawn("npm", ["start"], { cwd: scratch.workspace, env, detached: true });
  onTestFinished(async () => {
    process.kill(-Number(start.pid), "SIGINT");
    await once(start, "close");
  });
  let output = "";
  for (const pipe of [start.stdout, start.stderr]) pipe.on("data", (chunk) => (output += chunk));
  await expect.poll(() => output, { timeout: 90_000 }).toContain("Password: ");
  const [, url, password] = /Open (http:\/\/127\.0\.0\.1\S+)\nPassword: (\w+)/.exec(output);

  const browser = await launchBrowser(scratch);
  onTestFinished(() => browser.close());
  const editor = drive(await browser.newPage({ viewport: { width: 1280, height: 800 } }));
  onTestFinished(() => screenshot(editor.page, "demo"));
  await editor.page.goto(url);
  await editor.page.locator("input[type=password]").fill(password);
  await editor.page.keyboard.press("Enter");
  await editor.page.waitForSelector(".monaco-workbench .part.statusbar");
  await editor.page.getByRole("tab", { name: "Gatehouse" }).click();
  await (await editor.chat()).getByRole("button", { name: "Open the walkthrough" }).click();
  await editor.page.getByText("Approve an edit").waitFor();
  await screenshot(editor.page, "walkthrough");
  await editor.page.locator(".getting-started-step").getByRole("button", { name: "Try the Demo" }).click();
  await editor.press("Allow Once");
  await (await editor.chat()).getByText("That one was refused").waitFor();

  const sample = new URL(url).searchParams.get("folder");
  expect(readFileSync(join(sample, "gatehouse-demo.md"), "utf8")).toContain("The demo agent was let in.");
  expect(scratch.reasons()).toEqual([
    "allowed-by-policy",
    "allowed-by-user",
    "covered-by-approval",
    "location-out-of-scope",
  ]);
  await (await editor.chat()).getByRole("button", { name: "Undo Turn" }).click();
  await expect.poll(() => readFileSync(join(sample, "gatehouse-demo.md"), "utf8")).not.toContain("was let in");
}, 240_000);

test("no agent starts with no folder open or in an untrusted workspace, and the view says why", async () => {
  const scratch = useScratch();
  const settings = {
    "gatehouse.agents": { scripted: scratch.agent() },
    "gatehouse.defaultAgent": "scripted",
    "security.workspace.trust.startupPrompt": "never",
  };
  const editor = await startEditor(scratch, { settings, trust: true });
  onTestFinished(editor.stop);
  for (const [query, words] of [
    ["ew=true", "No folder is open"],
    [undefined, "not trusted"],
  ]) {
    await editor.open(query);
    await editor.command("Gatehouse: New Session");
    await (await editor.chat()).getByText(words).waitFor();
  }
  await screenshot(editor.page, "untrusted");
  expect(scratch.received()).toEqual([]);
});
