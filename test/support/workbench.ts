import { resolve } from "node:path";
import { chromium } from "playwright-core";
import { expect } from "vitest";
import { cleanEnv } from "./cli";
import { serve, writeUserSettings } from "./code-server.mjs";
import { CHROMIUM, find } from "./provision.mjs";

const BROWSER_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];

/** A real VS Code in a real browser. `vsix: null` installs nothing. */
export async function startEditor(
  scratch,
  { settings = {}, env = {}, vsix = resolve("gatehouse.vsix"), trust = false } = {},
) {
  writeUserSettings(scratch.root, settings);
  // VS Code takes its PATH from a login shell.
  scratch.write(`${scratch.home}/.profile`, `export PATH="${cleanEnv(scratch, env).PATH}"\n`);
  const server = await serve({ folder: scratch.root, env: cleanEnv(scratch, env), vsix, trust });
  const browser = await launchBrowser(scratch);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(30_000);
  return {
    ...drive(page),
    url: server.url,
    setSettings: (changes) => writeUserSettings(scratch.root, { ...settings, ...changes }),
    async open(query = `folder=${scratch.workspace}`) {
      await page.goto(`${server.url}/?${query}`);
      await page.waitForSelector(".monaco-workbench .part.statusbar");
    },
    stop: async () => {
      await screenshot(page, "last");
      await browser.close();
      await server.stop();
    },
  };
}

export function launchBrowser(scratch) {
  return chromium.launch({ executablePath: find(...CHROMIUM), args: BROWSER_FLAGS, env: cleanEnv(scratch) });
}

export function drive(page) {
  const rows = page.locator(".quick-input-list .monaco-list-row");
  const input = page.locator(".quick-input-widget input");
  const dialog = page.locator(".monaco-dialog-box");

  async function view(script) {
    let found;
    await expect
      .poll(async () => {
        for (const frame of page.frames()) {
          if (
            await frame
              .locator(`script[src$="/${script}"]`)
              .count()
              .catch(() => 0)
          )
            found = frame;
        }
        return found !== undefined;
      })
      .toBe(true);
    return found;
  }

  /** An open palette does not refresh, and commands appear some time after the workbench. */
  async function search(text, label) {
    const row = rows.filter({ has: page.getByText(label, { exact: true }) }).first();
    await expect
      .poll(
        async () => {
          await page.keyboard.press("F1");
          try {
            await input.fill(text, { timeout: 1500 });
            await row.click({ timeout: 1500 });
            return true;
          } catch {
            await page.keyboard.press("Escape");
            return false;
          }
        },
        { timeout: 60_000 },
      )
      .toBe(true);
  }

  const editor = {
    page,
    dialog,
    view,
    chat: () => view("chat.js"),
    async reload() {
      await Promise.all([page.waitForEvent("load"), editor.command("Developer: Reload Window")]);
      await page.waitForSelector(".monaco-workbench .part.statusbar");
    },
    command: (title) => search(`>${title}`, title),
    pick: (text) => rows.filter({ hasText: text }).first().click(),
    press: (name) => dialog.getByRole("button", { name, exact: true }).click(),
    modalText: () => dialog.locator(".dialog-message-container").innerText(),
    async openFile(name) {
      await search(name, name);
      await page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
    },
    async decisions() {
      await editor.command("Gatehouse: Show Decisions");
      return view("decisions.js");
    },
    async newSession() {
      // Each session has a transcript element of its own.
      for (const frame of page.frames())
        await frame.evaluate(() => document.querySelector(".transcript")?.classList.add("old")).catch(() => {});
      await editor.command("Gatehouse: New Session");
      const chat = await editor.chat();
      await chat.locator(".transcript:not(.old)").getByText("New session with").waitFor();
      return chat;
    },
    async send(text) {
      const box = (await editor.chat()).getByLabel("Message", { exact: true });
      await box.fill(text);
      await box.press("Enter");
    },
    until: (condition) => expect.poll(condition).toBe(true),
    async idle() {
      await expect.poll(async () => (await editor.chat()).locator(".busy").innerText()).toBe("");
    },
  };
  return editor;
}

/** Saves a picture if GATEHOUSE_SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  if (!process.env.GATEHOUSE_SCREENSHOTS) return;
  await page.waitForTimeout(700);
  await page.screenshot({ path: resolve(process.env.GATEHOUSE_SCREENSHOTS, `${name}.png`) });
}

export async function drag(page, sash, right, down) {
  const { x, y, width, height } = await page.locator(sash).first().boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 3 });
  await page.mouse.up();
}
