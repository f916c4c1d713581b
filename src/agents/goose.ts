import type { Adapter } from "./adapter";

export const goose: Adapter = {
  label: "Goose",
  description: "The open-source agent, with the provider that you set up in it.",
  command: "goose",
  args: ["acp"],
  package: { name: "@aaif/goose-acp", version: "1.50.0" },
  prepare: () => ({ asks: { mode: "approve" } }),
};
