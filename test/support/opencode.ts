import { delimiter } from "node:path";
import { agentBin } from "./provision.mjs";

/** Points the real OpenCode at the scripted model. Returns the environment that it needs. */
export async function setUpOpenCode(scratch, model) {
  const provider = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${model.url}/v1`, apiKey: "dummy" },
    models: { m: {} },
  };
  scratch.write(
    `${scratch.home}/.config/opencode/opencode.json`,
    JSON.stringify({ model: "mock/m", provider: { mock: provider } }),
  );
  return {
    PATH: `${await agentBin("opencode")}${delimiter}${process.env.PATH}`,
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
  };
}
