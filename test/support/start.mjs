// `npm start`: opens VS Code with the extension, on a scratch copy of the sample project.
import { randomBytes } from "node:crypto";
import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { serve, writeUserSettings } from "./code-server.mjs";
import { desktopCode, find, hasDisplay, sh } from "./provision.mjs";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "gatehouse-")));
const sample = join(scratch, "sample");
cpSync("media/sample", sample, { recursive: true });

try {
  const code = hasDisplay() && (find("code") ?? (await desktopCode().catch(noDownload)));
  if (code) openDesktop(code);
  else await openInBrowser();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

function noDownload(error) {
  console.log(`Desktop VS Code could not be downloaded (${error.message}), so code-server is used.`);
}

function openDesktop(code) {
  sh("npm", ["run", "build"]);
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox", "--user-data-dir", join(scratch, "data")] : [];
  sh(code, [
    `--extensionDevelopmentPath=${resolve(".")}`,
    "--new-window",
    ...asRoot,
    sample,
    join(sample, "README.md"),
  ]);
}

async function openInBrowser() {
  sh("npm", ["run", "package"]);
  writeUserSettings(scratch, {});
  const password = randomBytes(12).toString("hex");
  const server = await serve({ folder: scratch, env: process.env, vsix: resolve("gatehouse.vsix"), password });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => void server.stop());
  console.log(
    `\nOpen ${server.url}/?folder=${encodeURIComponent(sample)}\nPassword: ${password}\nThere, press F1, run "Gatehouse: New Session" and choose Demo. Ctrl-C ends it.`,
  );
  await server.exited;
}
