import type { Adapter } from "./adapter";

export const codex: Adapter = {
  label: "Codex",
  description: "OpenAI's coding agent.",
  command: "codex-acp",
  args: [],
  package: { name: "@agentclientprotocol/codex-acp", version: "2.14.1" },
  prepare: () => ({ asks: { mode: "read-only" } }),
};
