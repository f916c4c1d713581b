import { cpSync } from "node:fs";
import { join } from "node:path";
import { runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { writeUserSettings } from "../support/code-server.mjs";
import { useScratch } from "../support/scratch";
import { startEditor } from "../support/workbench";

const desktop = process.env.GATEHOUSE_DESKTOP_CODE;
const SETTINGS = { "files.autoSave": "off" };

test.runIf(desktop || process.env.GATEHOUSE_OFFLINE)("the suite passes inside a real extension host", async () => {
  const workspaceSettings = {
    "gatehouse.restrict": { ceiling: "reads-and-edits" },
    "gatehouse.defaultProfile": "auto-approve",
  };
  const scratch = useScratch({ ".vscode/settings.json": JSON.stringify(workspaceSettings) });
  const extension = join(scratch.root, "extension");
  for (const part of ["package.json", "dist", "media"]) cpSync(part, join(extension, part), { recursive: true });
  const suite = join(extension, "suite.js");
  await build({
    entryPoints: ["test/editor/in-host.suite.ts"],
    outfile: suite,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    external: ["vscode"],
  });
  const { workspace, state } = scratch;
  const results = join(scratch.root, "results.json");
  const env = { IN_HOST: JSON.stringify({ workspace, state, results, agent: scratch.agent() }), GATEHOUSE_HOME: state };

  if (desktop) {
    writeUserSettings(scratch.root, SETTINGS);
    await runTests({
      vscodeExecutablePath: desktop,
      extensionDevelopmentPath: extension,
      extensionTestsPath: suite,
      extensionTestsEnv: env,
      launchArgs: [workspace, "--disable-workspace-trust", "--user-data-dir", join(scratch.root, "data")],
    });
  } else {
    const editor = await startEditor(scratch, { vsix: null, env, settings: SETTINGS });
    onTestFinished(editor.stop);
    let exit;
    const exited = new Promise((resolve) => (exit = resolve));
    await editor.page.exposeFunction("codeAutomationLog", () => {});
    await editor.page.exposeFunction("codeAutomationExit", exit);
    const remote = editor.url.replace("http:", "vscode-remote:");
    const payload = Object.entries({
      extensionDevelopmentPath: remote + extension,
      extensionTestsPath: remote + suite,
    });
    await editor.open(`folder=${workspace}&payload=${encodeURIComponent(JSON.stringify(payload))}`);
    await exited;
  }

  const outcomes = Object.entries(JSON.parse(scratch.read(results)));
  expect(outcomes.length).toBeGreaterThan(10);
  expect(outcomes.filter(([, outcome]) => outcome !== "passed")).toEqual([]);
});
