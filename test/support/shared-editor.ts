import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import { createScratch, script } from "./scratch";
import { screenshot, startEditor } from "./workbench";

/** One VS Code for a whole test file, with the scripted agent as its default. Each test starts in a new session. */
export function shareEditor(files = {}, settings = {}, config = {}) {
  const scratch = createScratch(files);
  const shared: any = {
    scratch,
    /** Starts a turn. `done` resolves to what the script returns. */
    async start(fn, data?) {
      const before = scratch.returned().length;
      await shared.editor.send(script(fn, data));
      return {
        async done() {
          await shared.editor.until(() => scratch.returned().length > before);
          await shared.editor.idle();
          return scratch.returned().at(-1);
        },
      };
    },
  };
  beforeAll(async () => {
    const agents = { "gatehouse.agents": { scripted: scratch.agent(config) }, "gatehouse.defaultAgent": "scripted" };
    shared.editor = await startEditor(scratch, { settings: { ...agents, "files.autoSave": "off", ...settings } });
    await shared.editor.open();
  });
  beforeEach(async () => {
    shared.chat = await shared.editor.newSession();
  });
  afterEach(async ({ task }) => {
    if (task.result?.state !== "fail") return;
    await screenshot(shared.editor.page, `failed-${task.name.replace(/\W+/g, "-").slice(0, 30)}`);
    await shared.editor.open();
  });
  afterAll(async () => {
    await shared.editor?.stop();
    scratch.remove();
  });
  return shared;
}
