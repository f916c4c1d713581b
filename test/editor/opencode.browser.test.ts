import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startModel } from "../support/model";
import { setUpAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";
import { drag, screenshot, startEditor } from "../support/workbench";

const SOURCE = 'export function greet(name) {\n  return "Helo, " + name;\n}\n';

test("the real OpenCode is allowed, rejected and refused, and the decisions outlive a reload", async () => {
  const scratch = useScratch({ "greet.js": SOURCE, "package.json": '{ "name": "greeter" }\n' });
  scratch.link("out", scratch.outside);
  const model = await startModel({
    "Fix the typo": {
      name: "edit",
      input: { filePath: scratch.path("greet.js"), oldString: "Helo", newString: "Hello" },
      says: "Fixed: `Helo` is now `Hello`.",
    },
    "Add a licence": { name: "write", input: { filePath: scratch.path("LICENSE"), content: "All rights reserved.\n" } },
    "Add a changelog": {
      name: "write",
      input: { filePath: scratch.path("CHANGELOG.md"), content: "# Changelog\n\n- Fix the greeting.\n" },
    },
    "Save a report": { name: "write", input: { filePath: scratch.path("out/report.txt"), content: "report\n" } },
  });
  onTestFinished(() => model.stop());
  const editor = await startEditor(scratch, { env: await setUpAgent("opencode", scratch, model) });
  onTestFinished(editor.stop);
  await editor.open();
  await editor.openFile("greet.js");
  await editor.command("Gatehouse: New Session");
  await editor.pick("OpenCode");
  const chat = await editor.chat();
  await chat.getByText("New session with OpenCode").waitFor();

  await editor.send("Fix the typo in greet.js");
  await editor.dialog.waitFor({ timeout: 90_000 });
  expect(await editor.modalText()).toContain("OpenCode wants to edit a file");
  expect(await editor.modalText()).toContain("File: greet.js (+1 −1)");
  expect(scratch.read("greet.js")).toBe(SOURCE);
  await editor.press("Allow Once");
  await chat.getByText("Fixed:").waitFor();
  await editor.idle();
  expect(scratch.read("greet.js")).toBe(SOURCE.replace("Helo", "Hello"));
  await editor.page.locator(".view-line", { hasText: "Hello," }).waitFor();
  expect(await editor.page.locator(".tab.dirty").count()).toBe(0);

  await editor.send("Add a licence");
  expect(await editor.modalText()).toContain("File: LICENSE (new file, +1)");

  await editor.press("Reject");
  await chat.getByText("You rejected it.").waitFor();
  await editor.idle();
  expect(scratch.exists("LICENSE")).toBe(false);

  // The README's picture.
  await editor.page.setViewportSize({ width: 1400, height: 940 });
  await drag(editor.page, ".monaco-sash.vertical:not(.disabled)", 70, 0);
  await drag(editor.page, ".sidebar .monaco-sash.horizontal:not(.disabled)", 0, -40);
  await editor.send("Add a changelog");
  await editor.dialog.waitFor();
  await screenshot(editor.page, "readme");
  await editor.press("Reject");
  await editor.idle();

  await editor.send("Save a report in out/");
  await chat.getByText("out of scope", { exact: true }).waitFor();
  await editor.idle();
  expect(await editor.dialog.count()).toBe(0);
  expect(readdirSync(scratch.outside)).toEqual([]);

  await editor.page.reload();
  const rows = (await editor.decisions()).locator(".decision");
  await rows.first().waitFor();
  expect(await rows.allInnerTexts()).toEqual([
    expect.stringMatching(`Denied[^]*write[^]*out/report.txt[^]*out of scope[^]*${scratch.outside}/report.txt`),
    expect.stringContaining("CHANGELOG.md"),
    expect.stringMatching(/Denied[^]*write[^]*LICENSE[^]*You rejected it/),
    expect.stringMatching(/Allowed[^]*fs\/write_text_file[^]*greet\.js[^]*just approved/),
    expect.stringMatching(/Allowed[^]*edit[^]*greet\.js[^]*You allowed it[^]*Allow once[^]*Always allow[^]*Reject/),
  ]);
  expect(await rows.locator(".selected").allInnerTexts()).toEqual(["Reject", "Reject", "Reject", "Allow once"]);
}, 240_000);
