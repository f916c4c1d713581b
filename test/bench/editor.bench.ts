import { createVSIX } from "@vscode/vsce";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json";
import { script, useScratch } from "../support/scratch";
import { startEditor } from "../support/workbench";
import { buildBaseline, median, report, roundTrips } from "./measure";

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

function manyEntries(agent) {
  for (let index = 0; index < 5000; index++) {
    agent.say(`Step **${index}** changes \`src/file${index}.ts\`.`);
    agent.update({
      sessionUpdate: "tool_call",
      toolCallId: `t${index}`,
      title: `Look ${index}`,
      kind: "think",
      status: "completed",
    });
  }
  agent.say("END" + "-OF-ENTRIES");
}

test("the chat's longest task, and opening a long session from the store", async () => {
  const scratch = useScratch();
  const settings = { "gatehouse.agents": { agent: scratch.agent({ quiet: true }) }, "gatehouse.defaultAgent": "agent" };
  const editor = await startEditor(scratch, { settings });
  onTestFinished(editor.stop);
  await editor.open();
  const [tasks, openings] = [[], []];
  let chat = await editor.newSession();
  await editor.send(script(manyEntries));
  await chat.getByText("END-OF-ENTRIES").waitFor();
  for (let round = 0; round < 3; round++) {
    await editor.newSession();
    await editor.page.waitForTimeout(2000);
    await chat.evaluate(() => {
      (window as any).longest = 0;
      new PerformanceObserver((list) => {
        for (const { duration } of list.getEntries())
          (window as any).longest = Math.max((window as any).longest, duration);
      }).observe({ type: "longtask" });
    });
    await timeOnScreen(editor, 20_000);
    tasks.push(await chat.evaluate(() => (window as any).longest));
    await editor.idle();
    await editor.reload();
    chat = await editor.chat();
    await chat.getByTitle("All sessions").click();
    await editor.page.waitForTimeout(3000);
    const opening = chat.locator(".sessions .row", { hasText: "manyEntries" }).evaluate(async (row: HTMLElement) => {
      const start = performance.now();
      row.click();
      while (!document.body.textContent.includes("END-OF-ENTRIES")) await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now() - start;
    });
    openings.push(await opening);
  }
  expect(openings).toHaveLength(3);
  process.stdout.write(`Longest task over 50 ms (0 for none), in each run: ${tasks.join(", ")}\n`);
  process.stdout.write(`A session of 10,000 entries opens in ${median(openings).toFixed(0)} ms\n`);
});
