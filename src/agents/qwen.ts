import type { Adapter } from "./adapter";

export const qwen: Adapter = {
  label: "Qwen",
  description: "Alibaba's Qwen Code.",
  command: "qwen",
  args: ["--acp"],
  package: { name: "@qwen-code/qwen-code", version: "0.24.4", node: 22 },
  prepare: () => ({ asks: { mode: "default" } }),
};
