import { resolve } from "node:path";
import envPaths from "env-paths";

/** Shared by the editor and the CLI. Of the folders that env-paths knows, `log` is the XDG state folder on Linux. */
export function stateFolder(): string {
  const paths = envPaths("gatehouse", { suffix: "" });
  return resolve(process.env.GATEHOUSE_HOME || (process.platform === "linux" ? paths.log : paths.data));
}
