import { join } from "node:path";
import type { Adapter } from "./adapter";

export const demo: Adapter = {
  label: "Demo",
  description: "A scripted agent that needs no account. It shows the gate at work.",
  command: process.execPath,
  args: [join(__dirname, "demo-agent.js")],
  // In desktop VS Code, execPath is Electron.
  prepare: () => ({ asks: "always", env: { ELECTRON_RUN_AS_NODE: "1" } }),
};
