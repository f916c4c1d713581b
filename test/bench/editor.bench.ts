import { createVSIX } from "@vscode/vsce";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { script, useScratch } from "../support/scratch";
import { startEditor } from "../support/workbench";
import { buildBaseline, report, roundTrips } from "./measure";

async function packageBaseline() {
  const scratch = useScratch({ "package.json": JSON.stringify({ ...manifest, files: ["dist"], icon: undefined }) });
  await buildBaseline(scratch.path("dist/extension.js"));
  const packagePath = scratch.path("../baseline.vsix");
  await createVSIX({
    cwd: scratch.workspace,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return packagePath;
}

function stream(agent, chunks) {
  const parts = [
    "Some **bold** ",
    "and `code` ",
    "in a line. ",
    "More words",
    ".\n\n",
    "- an item\n",
    "- another\n\n",
    "Then ",
  ];
  for (let index = 0; index < chunks; index++) agent.say(parts[index % parts.length]);
  agent.say(`END${"-OF-"}${chunks}`);
}

/** From Enter to the frame in which the last chunk is drawn. */
async function timeOnScreen(editor, chunks) {
  const chat = await editor.chat();
  await chat.evaluate((mark) => {
    (window as any).drawn = new Promise((resolve) => {
      let start;
      addEventListener("keydown", () => (start = performance.now()), { capture: true, once: true });
      const look = () => {
        if (document.querySelector(".transcript").textContent.includes(mark))
          setTimeout(() => resolve(performance.now() - start));
        else requestAnimationFrame(look);
      };
      look();
    });
  }, `END-OF-${chunks}`);
  await editor.send(script(stream, chunks));
  return chat.evaluate(() => (window as any).drawn);
}

async function measure(vsix) {
  const scratch = useScratch();
  const agent = scratch.agent({ quiet: true });
  const settings = {
    "gatehouse.agents": { agent },
    "gatehouse.defaultAgent": "agent",
    "gatehouse.defaultProfile": "auto-approve",
  };
  const editor = await startEditor(scratch, {
    vsix,
    settings,
    env: { BASELINE: JSON.stringify({ agent, cwd: scratch.workspace }) },
  });
  try {
    await editor.open();
    await editor.newSession();
    await editor.page.getByRole("button", { name: "Decisions Section" }).click();
    await editor.page.waitForTimeout(3000);
    const figures = {};
    for (const chunks of [4000, 20_000]) {
      figures[`${chunks.toLocaleString("en")} chunks on screen`] = await timeOnScreen(editor, chunks);
      await editor.idle();
    }
    await editor.send(script(roundTrips));
    await expect.poll(() => scratch.returned().length, { timeout: 120_000, interval: 1000 }).toBe(3);
    await editor.command("Developer: Show Running Extensions");
    const row = editor.page.locator(".runtime-extensions-editor .monaco-list-row", { hasText: "Gatehouse" });
    const activation = Number(/(\d+)\s*ms/.exec(await row.locator(".activation-time").innerText())[1]);
    return { Activation: activation, ...figures, ...scratch.returned().at(-1) };
  } finally {
    await editor.stop();
  }
}

test("the editor beside the baseline", async () => {
  const baseline = await packageBaseline();
  const runs = [[], []];
  for (let round = 0; round < 3; round++) {
    for (const [index, vsix] of [undefined, baseline].entries()) runs[index].push(await measure(vsix));
  }
  expect(runs[0]).toHaveLength(3);
  report("Editor", runs[0], runs[1]);
});
