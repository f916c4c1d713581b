import type { Adapter } from "./adapter";
import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { demo } from "./demo";
import { gemini } from "./gemini";
import { goose } from "./goose";
import { opencode } from "./opencode";
import { qwen } from "./qwen";

export const BUILT_IN = new Map<string, Adapter>(
  Object.entries({ claude, codex, gemini, opencode, qwen, copilot, goose, demo }),
);
