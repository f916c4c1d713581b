import { delimiter } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startModel } from "../support/model";
import { setUpAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";
import { screenshot, startEditor } from "../support/workbench";

const AGENTS = { opencode: "OpenCode", claude: "Claude" };

test("two real agents at once outlive a reload, and go on with what was said before", async () => {
  const scratch = useScratch({ "a.txt": "a\n" });
  const models = {};
  const env: Record<string, string> = { PATH: "" };
  for (const name of Object.keys(AGENTS)) {
    models[name] = await startModel({
      "First turn": { says: `One from ${name}` },
      "Second turn": { says: `Two from ${name}` },
    });
    onTestFinished(() => models[name].stop());
    const own = await setUpAgent(name, scratch, models[name]);
    Object.assign(env, own, { PATH: [own.PATH, env.PATH].filter(Boolean).join(delimiter) });
  }
  const editor = await startEditor(scratch, { env });
  onTestFinished(editor.stop);
  await editor.open();
  for (const [name, label] of Object.entries(AGENTS)) {
    await editor.command("Gatehouse: Choose Agent…");
    await editor.pick(label);
    const chat = await editor.chat();
    await chat.getByText(`New session with ${label}`).waitFor();
    await editor.send(`First turn, for ${name}`);
    await chat.locator(".answer", { hasText: `One from ${name}` }).waitFor({ timeout: 90_000 });
    await editor.idle();
  }

  await editor.reload();
  const chat = await editor.chat();
  const show = async (label) => {
    await chat.getByTitle("All sessions").click();
    await chat
      .locator(".sessions .row", { hasText: `${label}` })
      .filter({ hasText: new RegExp(`${label}[^·]* ·`) })
      .click();
    await chat.getByPlaceholder(/Message|Queue/).waitFor();
  };
  for (const [name, label] of Object.entries(AGENTS)) {
    await show(label);
    await chat.locator(".answer", { hasText: `One from ${name}` }).waitFor();
    await editor.send("Second turn");
    await chat.locator(".user", { hasText: "Second turn" }).waitFor({ timeout: 90_000 });
  }
  for (const [name, label] of Object.entries(AGENTS)) {
    await show(label);
    await expect
      .poll(() => chat.locator(".answer").allInnerTexts(), { timeout: 90_000 })
      .toEqual([`One from ${name}`, `Two from ${name}`]);
    const heard = models[name].getRequests().map((request) => JSON.stringify(request.messages));
    expect(heard.filter((text) => text.includes("Second turn") && text.includes(`One from ${name}`))).not.toEqual([]);
  }
  await screenshot(editor.page, "two-agents");
}, 300_000);
