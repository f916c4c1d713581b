// Fetches what `npm start` and `npm test` lack, once, into a per-user cache.
import { execFileSync } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import spawn from "cross-spawn";
import envPaths from "env-paths";
import which from "which";

export const CACHE = process.env.GATEHOUSE_CACHE ?? envPaths("gatehouse-dev", { suffix: "" }).cache;
export const VSCODE_VERSION = "1.114.0";
const CODE_SERVER_VERSION = "4.114.0";

export const AGENT_PACKAGES = {
  claude: "@agentclientprotocol/claude-agent-acp@0.117.1",
  codex: "@agentclientprotocol/codex-acp@2.14.1",
  gemini: "@google/gemini-cli@0.72.0",
  opencode: "opencode-ai@1.19.5",
  qwen: "@qwen-code/qwen-code@0.24.4",
  copilot: "@github/copilot@1.0.102",
  goose: "@aaif/goose-acp@1.50.0",
};

export function find(...names) {
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
}

export function sh(command, args, options) {
  const { status, error } = spawn.sync(command, args, { stdio: "inherit", ...options });
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed: ${error?.message ?? `exit code ${status}`}`);
}

/** `programs` maps a Debian package to the names that its program may have. */
export function requireSystem(programs) {
  const missing = Object.keys(programs).filter((name) => !find(...programs[name]));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !find("apt-get")) {
    throw new Error(`Missing: ${missing.join(", ")}. On Debian, run: sudo apt-get install ${missing.join(" ")}`);
  }
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  sh("apt-get", ["update", "-qq"], { env });
  sh("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...missing], { env });
}

export const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"];

async function cached(name, fill) {
  const folder = join(CACHE, name);
  if (existsSync(join(folder, ".complete"))) return folder;
  console.log(`Fetching ${name} into ${CACHE}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
  await fill(folder);
  writeFileSync(join(folder, ".complete"), "");
  return folder;
}

/** The real VS Code workbench and extension host, served to a browser. Returns its own Node and its entry point. */
export async function codeServer() {
  const folder = await cached(`code-server-${CODE_SERVER_VERSION}`, async (prefix) => {
    const conda = find("micromamba", "mamba", "conda");
    if (!conda) return downloadCodeServer(prefix);
    sh(conda, [
      "create",
      "-y",
      "-q",
      "-p",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      `code-server=${CODE_SERVER_VERSION}`,
    ]);
  });
  return existsSync(join(folder, "conda-meta"))
    ? { node: join(folder, "bin/node"), entry: join(folder, "share/code-server/out/node/entry.js") }
    : { node: join(folder, "lib/node"), entry: join(folder, "out/node/entry.js") };
}

async function downloadCodeServer(folder) {
  const system = `${process.platform === "darwin" ? "macos" : "linux"}-${process.arch === "x64" ? "amd64" : process.arch}`;
  const url = `https://github.com/coder/code-server/releases/download/v${CODE_SERVER_VERSION}/code-server-${CODE_SERVER_VERSION}-${system}.tar.gz`;
  const response = await fetch(url).catch((error) => ({ statusText: error.cause?.message ?? error.message }));
  if (!response.ok)
    throw new Error(
      `Cannot download ${url}: ${response.statusText}. With micromamba on PATH, conda-forge is used instead.`,
    );
  mkdirSync(folder);
  const archive = join(folder, "archive.tar.gz");
  await pipeline(response.body, createWriteStream(archive));
  execFileSync("tar", ["-xzf", archive, "-C", folder, "--strip-components=1"]);
  rmSync(archive);
}

/** Installs a real agent at its tested version. Returns the folder that holds its command. */
export async function agentBin(name) {
  const spec = AGENT_PACKAGES[name];
  const folder = await cached(spec.replace(/\W+/g, "-").replace(/^-/, ""), (prefix) => {
    mkdirSync(prefix);
    writeFileSync(join(prefix, "package.json"), "{}");
    sh("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", spec], { cwd: prefix });
  });
  return join(folder, "node_modules/.bin");
}

export function hasDisplay() {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

export async function desktopCode() {
  const { downloadAndUnzipVSCode } = await import("@vscode/test-electron");
  return downloadAndUnzipVSCode({ version: VSCODE_VERSION, cachePath: join(CACHE, "vscode") });
}
