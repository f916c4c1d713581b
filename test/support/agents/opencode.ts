const CONFIG = "../home/.config/opencode/opencode.json";
const LOOSE = { permission: { "*": "allow" }, agent: { build: { permission: { edit: "allow", bash: "allow" } } } };

export default {
  setUp(scratch, url) {
    const mock = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${url}/v1`, apiKey: "dummy" },
      models: { m: {} },
    };
    scratch.write(CONFIG, JSON.stringify({ model: "mock/m", provider: { mock } }));
    return { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" };
  },
  write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
  read: (filePath) => ({ name: "read", input: { filePath } }),
  shell: (command) => ({ name: "bash", input: { command, description: "Look around" } }),
  loosenProject: (scratch) => scratch.write("opencode.json", JSON.stringify(LOOSE)),
  loosenUser: (scratch) => scratch.write(CONFIG, JSON.stringify({ ...JSON.parse(scratch.read(CONFIG)), ...LOOSE })),
  instructions: "AGENTS.md",
};
