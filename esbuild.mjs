import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, minify: true, outdir: "dist", logLevel: "warning" };
const node = { ...common, platform: "node", target: "node20", mainFields: ["module", "main"] };

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...node,
    entryPoints: {
      extension: "src/extension.ts",
      "snapshot-worker": "src/snapshots/worker.ts",
      "demo-agent": "src/acp/demo-agent.ts",
    },
    external: ["vscode"],
  }),
  build({ ...node, entryPoints: { cli: "src/cli/main.ts" }, banner: { js: "#!/usr/bin/env node" } }),
  build({
    ...common,
    entryPoints: { chat: "src/webview/chat/main.tsx", decisions: "src/webview/decisions/main.tsx" },
    target: "chrome120",
    loader: { ".ttf": "file" },
  }),
]);

if (process.argv.includes("--settings")) await writeSettingsSchema();

/** Brings the settings in package.json up to date with the schema that validates them. A test compares the two. */
async function writeSettingsSchema() {
  const { outputFiles } = await build({
    ...node,
    entryPoints: ["src/settings/manifest.ts"],
    format: "esm",
    write: false,
  });
  const { configuration } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  manifest.contributes.configuration = configuration();
  writeFileSync("package.json", `${JSON.stringify(manifest, null, 2)}\n`);
}
