import type { Adapter } from "./adapter";

export const copilot: Adapter = {
  label: "Copilot",
  description: "GitHub's Copilot CLI.",
  command: "copilot",
  args: ["--acp"],
  package: { name: "@github/copilot", version: "1.0.102" },
  prepare: () => ({
    asks: { mode: "https://agentclientprotocol.com/protocol/session-modes#agent", options: { allow_all: "off" } },
  }),
};
