import { expect, test } from "vitest";
import { isAlive } from "../support/scratch";
import { shareEditor } from "../support/shared-editor";

const t = shareEditor(
  {},
  { "gatehouse.profiles": { ask: { sandbox: "off" } } },
  { lingers: true, hello: { agentCapabilities: { sessionCapabilities: { resume: {} } } } },
);

test("500 questions at once take turns in one modal, and Stop answers them all", async () => {
  const turn = await t.start((agent) =>
    Promise.all(Array.from({ length: 500 }, (_, index) => agent.askEdit(`${index}.txt`))),
  );
  await t.editor.press("Allow Once");
  await t.editor.page.getByText("499 waiting").first().waitFor();
  expect(await t.editor.dialog.count()).toBe(1);
  await t.editor.press("Later");
  await t.chat.getByRole("button", { name: "Stop", exact: true }).click({ timeout: 5000 });
  expect((await turn.done()).sort()).toEqual([...Array(499).fill("cancelled"), "yes"]);
  expect(await t.editor.dialog.count()).toBe(0);
});

test("when the extension host is killed, the agent ends, and the transcript, the draft and the records are there afterwards", async () => {
  const before = t.scratch.records().length;
  await t.start(async (agent) => {
    await agent.askRun("ls");
    agent.say(`I am ${process.pid} under ${process.ppid}.`);
    setInterval(() => {}, 1000);
    await agent.cancelled();
  });
  const [said, agent, host] = /I am (\d+) under (\d+)\./.exec(await t.chat.getByText(/I am \d+/).innerText());
  await t.chat.getByLabel("Message", { exact: true }).fill("half a thought");
  await t.editor.page.waitForTimeout(1000);
  process.kill(Number(host), "SIGKILL");
  await expect.poll(() => isAlive(Number(agent))).toBe(false);

  await t.editor.open();
  await t.editor.command("Gatehouse: Focus on Chat View");
  const chat = await t.editor.chat();
  await chat.getByText(said).waitFor();
  expect([await chat.getByLabel("Message", { exact: true }).inputValue(), t.scratch.reasons().slice(before)]).toEqual([
    "half a thought",
    ["allowed-by-rule"],
  ]);
});
