import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import envPaths from "env-paths";

/** Shared by the editor and the CLI. Of the folders that env-paths knows, `log` is the XDG state folder on Linux. */
export function stateFolder(): string {
  const paths = envPaths("gatehouse", { suffix: "" });
  return resolve(process.env.GATEHOUSE_HOME || (process.platform === "linux" ? paths.log : paths.data));
}

/** Writes a private file, whole or not at all, and returns its path. */
export function writeStateFile(path: string, content: string): string {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const temporary = `${path}.${crypto.randomUUID()}.tmp`;
  writeFileSync(temporary, content, { mode: 0o600 });
  renameSync(temporary, path);
  return path;
}

/** The workers' scripts, which the build puts beside the bundles. */
export const SNAPSHOT_WORKER = resolve(__dirname, "snapshot-worker.js");
export const HISTORY_WORKER = resolve(__dirname, "history-worker.js");
