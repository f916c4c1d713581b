import { randomUUID } from "node:crypto";

import type { Adapter } from "./adapter";
import { factsOf } from "./claim";
import { instructionFiles } from "./project";

// No mode of OpenCode asks; only these permissions make it. A sub-agent's questions never reach the client.
const PERMISSION = JSON.stringify({ edit: "ask", bash: "ask", webfetch: "ask", websearch: "ask", task: "deny" });

export const opencode: Adapter = {
  label: "OpenCode",
  description: "The open-source agent, with the model that you set up in it.",
  command: "opencode",
  args: ["acp"],
  package: { name: "opencode-ai", version: "1.19.5" },
  projectConfig: ["opencode.json", "opencode.jsonc", ".opencode"],
  writesItself: true,
  prepare: ({ cwd, projectConfig }) => ({
    env: {
      OPENCODE_PERMISSION: PERMISSION,
      // It serves its sessions on a local port, where any program could otherwise answer its questions.
      OPENCODE_SERVER_PASSWORD: randomUUID(),
      // A repository's opencode.json could switch the asking off. Ignoring it also drops the project's instructions.
      OPENCODE_DISABLE_PROJECT_CONFIG: projectConfig === "accepted" ? "" : "1",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ instructions: instructionFiles(cwd, ["AGENTS.md", "CLAUDE.md"]) }),
    },
    asks: { env: { OPENCODE_PERMISSION: PERMISSION } },
  }),
  facts(call) {
    // Before it acts outside the project, it asks once more for the same call, with the kind `other`.
    const kind = call.kind === "other" ? call.first.kind : call.kind;
    // A call is announced with its tool's name as the title. A request that comes first has another title.
    const announced = call.first.input?.command === undefined && /^[\w-]+$/.test(call.first.title ?? "");
    return { ...factsOf({ ...call, kind }), tool: announced ? call.first.title : undefined };
  },
};
