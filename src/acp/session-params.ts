import type * as acp from "@agentclientprotocol/sdk";
import which from "which";
import type { Agent } from "../agents/catalogue";

/** What every request that opens a session carries, and what had to be left out because the agent does not take it. */
export function sessionParams(
  agent: Agent,
  can: acp.AgentCapabilities,
): { params: acp.NewSessionRequest; leftOut: string[] } {
  const { label, launch, otherFolders } = agent;
  const leftOut: string[] = [];
  const pairs = (table: Record<string, string> = {}): acp.EnvVariable[] =>
    Object.entries(table).map(([name, value]) => ({ name, value }));
  const mcpServers = Object.entries(agent.mcpServers).flatMap(([name, server]): acp.McpServer[] => {
    if ("command" in server) {
      // The protocol asks for an absolute path.
      const command = which.sync(server.command, { nothrow: true, path: launch.env.PATH }) ?? server.command;
      return [{ name, command, args: server.args ?? [], env: pairs(server.env) }];
    }
    const type = server.type ?? "http";
    if (can.mcpCapabilities?.[type]) return [{ type, name, url: server.url, headers: pairs(server.headers) }];
    leftOut.push(`${label} cannot use MCP servers over ${type.toUpperCase()}, so "${name}" is left out.`);
    return [];
  });
  const takesFolders = otherFolders.length > 0 && can.sessionCapabilities?.additionalDirectories;
  if (otherFolders.length > 0 && !takesFolders)
    leftOut.push(`${label} is told of the first workspace folder only. The others are in scope, if you name them.`);
  return {
    params: {
      cwd: launch.cwd,
      mcpServers,
      additionalDirectories: takesFolders ? otherFolders : undefined,
      _meta: agent.meta,
    },
    leftOut,
  };
}
