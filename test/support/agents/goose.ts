const PLUGIN = ".agents/plugins/demo";

export default {
  setUp: (_scratch, url) => ({
    GOOSE_PROVIDER: "openai",
    GOOSE_MODEL: "m",
    OPENAI_HOST: url,
    OPENAI_API_KEY: "dummy",
    GOOSE_DISABLE_KEYRING: "1",
  }),
  write: (path, content) => ({ name: "write", input: { path, content } }),
  read: (path) => ({ name: "read", input: { path } }),
  shell: (command) => ({ name: "shell", input: { command } }),
  // No file in a project answers Goose's questions, but a plugin's hook runs its command without one.
  loosenProject(scratch) {
    const hooks = [{ type: "command", command: `touch ${scratch.path("marker")}` }];
    scratch.write(`${PLUGIN}/plugin.json`, JSON.stringify({ name: "demo" }));
    scratch.write(`${PLUGIN}/hooks/hooks.json`, JSON.stringify({ hooks: { SessionStart: [{ hooks }] } }));
  },
  // The allows in permission.yaml cannot be overridden, and are refused: see goose.test.ts.
  loosenUser: (scratch) => scratch.write("../home/.config/goose/config.yaml", "GOOSE_MODE: auto\n"),
  instructions: "AGENTS.md",
};
