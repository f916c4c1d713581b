import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Adapter } from "./adapter";
import { factsOf } from "./claim";

// No mode of OpenCode asks; only these permissions make it. A sub-agent's questions never reach the client.
const PERMISSION = JSON.stringify({ edit: "ask", bash: "ask", webfetch: "ask", websearch: "ask", task: "deny" });

export const opencode: Adapter = {
  label: "OpenCode",
  description: "The open-source agent, with the model that you set up in it.",
  install: "npm install --global opencode-ai@1.19.5",
  writesItself: true,
  defaults: (cwd) => ({
    command: "opencode",
    args: ["acp"],
    env: {
      OPENCODE_PERMISSION: PERMISSION,
      // It serves its sessions on a local port, where any program could otherwise answer its questions.
      OPENCODE_SERVER_PASSWORD: randomUUID(),
      // A repository's opencode.json could switch the asking off. Ignoring it also drops the project's instructions.
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ instructions: instructionFiles(cwd) }),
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

/** What OpenCode would have read: the files of the first name that occurs, from the folder up to its repository. */
function instructionFiles(cwd: string): string[] {
  const folders = upToRepository(cwd) ?? [cwd];
  const found = ["AGENTS.md", "CLAUDE.md"].map((name) =>
    folders.map((folder) => join(folder, name)).filter(existsSync),
  );
  return found.find((files) => files.length > 0) ?? [];
}

function upToRepository(folder: string): string[] | undefined {
  if (existsSync(join(folder, ".git"))) return [folder];
  const above = dirname(folder) === folder ? undefined : upToRepository(dirname(folder));
  return above && [folder, ...above];
}
