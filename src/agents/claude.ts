import type { Adapter } from "./adapter";

export const claude: Adapter = {
  label: "Claude",
  description: "Anthropic's coding agent.",
  command: "claude-agent-acp",
  args: [],
  package: { name: "@agentclientprotocol/claude-agent-acp", version: "0.117.1", node: 22 },
  prepare: () => ({ asks: { mode: "default" } }),
};
