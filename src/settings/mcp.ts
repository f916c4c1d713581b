import { homedir } from "node:os";
import { basename, sep } from "node:path";
import * as z from "zod";
import { readJsonFile } from "./file";
import { type McpServers, mcpServerSchema } from "./schema";

/** The servers of a `.vscode/mcp.json`, and why any was left out. */
export function readMcpFile(path: string, workspace: string): { servers: McpServers; problems: string[] } {
  const known: Record<string, string> = {
    workspaceFolder: workspace,
    workspaceFolderBasename: basename(workspace),
    userHome: homedir(),
    pathSeparator: sep,
    "/": sep,
  };
  const expand = (text: string): string =>
    text.replace(/\$\{([^}]*)\}/g, (variable, name: string) => {
      const value = name.startsWith("env:") ? (process.env[name.slice(4)] ?? "") : known[name];
      if (typeof value !== "string") throw new Error(`Gatehouse cannot fill in ${variable}`);
      return value;
    });
  const result = { servers: {} as McpServers, problems: [] as string[] };
  for (const [name, given] of Object.entries(
    z.record(z.string(), z.unknown()).catch({}).parse(readJsonFile(path).servers),
  )) {
    try {
      const parsed = mcpServerSchema.safeParse(
        JSON.parse(JSON.stringify(given), (_, value) => (typeof value === "string" ? expand(value) : value)),
      );
      if (!parsed.success) throw new Error("it needs a command or a url, and no key but type, args, env and headers");
      result.servers[name] = parsed.data;
    } catch (error) {
      result.problems.push(`The MCP server "${name}" of ${basename(path)} is left out: ${(error as Error).message}.`);
    }
  }
  return result;
}
