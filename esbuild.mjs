import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build, transform } from "esbuild";

const common = {
  bundle: true,
  minify: true,
  outdir: "dist",
  logLevel: "warning",
  metafile: true,
  legalComments: "none",
};
const node = { ...common, platform: "node", target: "node20", mainFields: ["module", "main"] };

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
const builds = await Promise.all([
  buildForNode("extension", {
    extension: "src/extension.ts",
    "snapshot-worker": "src/snapshots/worker.ts",
    "history-worker": "src/editor/history-worker.ts",
    "demo-agent": "src/acp/demo-agent.ts",
  }),
  buildForNode("cli", { cli: "src/cli/main.ts" }),
  build({
    ...common,
    entryPoints: { chat: "src/webview/chat/main.tsx", decisions: "src/webview/decisions/main.tsx" },
    target: "chrome120",
    loader: { ".svg": "text" },
  }),
]);

writeLicences(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
if (process.argv.includes("--settings")) await writeSettingsSchema();

/**
 * The entry points share their code, and each loads a part only when it needs it. esbuild splits only ES modules, which
 * Node and VS Code load more slowly, so the parts are then turned into CommonJS.
 */
async function buildForNode(name, entryPoints) {
  const { outputFiles, metafile } = await build({
    ...node,
    entryPoints,
    chunkNames: `${name}-[hash]`,
    external: ["vscode"],
    format: "esm",
    splitting: true,
    write: false,
  });
  const options = { format: "cjs", platform: "node", minify: true, supported: { "dynamic-import": false } };
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, options);
    writeFileSync(path, code, { mode: code.startsWith("#!") ? 0o755 : 0o644 });
  }
  return { metafile };
}

/** The licence of every package that has code in the bundles. */
function writeLicences(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders]
    .sort((a, b) => a.localeCompare(b))
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      if (files.length === 0) throw new Error(`${name} has no licence file.`);
      return [
        `${name} ${version} (${license})`,
        ...files.map((file) => readFileSync(`${folder}/${file}`, "utf8").trim()),
      ].join("\n\n");
    });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}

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
