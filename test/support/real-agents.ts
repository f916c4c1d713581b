import { delimiter, dirname } from "node:path";
import { onTestFinished } from "vitest";
import claude from "./agents/claude";
import codex from "./agents/codex";
import copilot from "./agents/copilot";
import gemini from "./agents/gemini";
import goose from "./agents/goose";
import opencode from "./agents/opencode";
import qwen from "./agents/qwen";
import { cli, settingsFile } from "./cli";
import { startModel } from "./model";
import { agentBin, codeServer } from "./provision.mjs";

/**
 * How to drive each real agent with a scripted model:
 * - `setUp(scratch, url)` points it at the model, and returns its environment.
 * - `write(path, content)`, `read(path)` and `shell(command)` are the model's tool calls, as `{ name, input }`.
 * - `loosenProject(scratch)` and `loosenUser(scratch)` write config that would stop it asking about edits and commands.
 * - `instructions` is the file from which it takes a project's instructions.
 * - `cannotIgnoreProject` is true if it is refused in a project whose config is not accepted.
 * - `cannotOverrideUser` is true if it is refused where the user's config would stop it asking.
 * - `blocksOutside` is true if it refuses a path outside the workspace by itself, before it would ask.
 * - `startModel` replaces the usual scripted model, where that cannot speak to it.
 */
export const DRIVERS: Record<string, any> = { claude, codex, gemini, opencode, qwen, copilot, goose };

export async function setUpAgent(name, scratch, model) {
  // code-server's Node is new enough for every agent.
  const folders = [await agentBin(name), dirname((await codeServer()).node), process.env.PATH];
  return { PATH: folders.join(delimiter), ...DRIVERS[name].setUp(scratch, model.url) };
}

/** A real agent with a model that answers each phrase of `steps` with its tool call. */
export async function realAgent(name, scratch, steps, sandbox = "off") {
  const model = await (DRIVERS[name].startModel ?? startModel)(steps);
  onTestFinished(() => model.stop());
  const env = await setUpAgent(name, scratch, model);
  const gatehouse = (command, flags, settings = {}) =>
    cli(scratch, [command, "--agent", name, "--json", "--settings", settingsFile(scratch, settings), ...flags], env);
  return {
    env,
    gatehouse,
    /** All that the model was sent. */
    heard: () => JSON.stringify(model.getRequests()),
    /** Runs one turn with no person, under a built-in profile, one as in the settings, or `[built-in, changes]`. */
    async run(prompt, profile, ...flags) {
      const [profileName, given] = Array.isArray(profile)
        ? profile
        : typeof profile === "string"
          ? [profile, {}]
          : ["test", profile];
      const profiles = { [profileName]: { sandbox, ...given } };
      const result = await gatehouse("run", ["--profile", profileName, ...flags, prompt], { profiles });
      return { ...result, decisions: result.json("decision"), notices: result.json("notice").map(({ text }) => text) };
    },
  };
}
