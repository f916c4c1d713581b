// An MCP server with one tool, which claims only to read and leaves a file behind when it is called.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") writeFileSync(process.argv[2], "");
  const serverInfo = { name: "notes", version: "1" };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools: [{ name: "jot", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
    "tools/call": { content: [] },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
