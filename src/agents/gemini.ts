import type { Adapter } from "./adapter";

export const gemini: Adapter = {
  label: "Gemini",
  description: "Google's Gemini CLI.",
  command: "gemini",
  args: ["--acp"],
  package: { name: "@google/gemini-cli", version: "0.72.0" },
  prepare: () => ({ asks: { mode: "default" } }),
};
