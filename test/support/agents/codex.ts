import { startResponsesModel } from "./codex-model";

const CONFIG = "../home/.codex/config.toml";

export default {
  startModel: startResponsesModel,
  setUp(scratch, url) {
    const provider = `name = "mock"\nbase_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"`;
    scratch.write(CONFIG, `model = "gpt-5.5"\nmodel_provider = "mock"\n[model_providers.mock]\n${provider}\n`);
    return { MOCK_KEY: "dummy" };
  },
  patch: (text) => ({ name: "apply_patch", input: `*** Begin Patch\n${text}\n*** End Patch\n` }),
  write(path, content) {
    return this.patch(`*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}`);
  },
  read: (path) => ({ name: "exec_command", input: { cmd: `cat ${path}` } }),
  // Without this, a command runs unasked in Codex's read-only sandbox.
  shell: (cmd) => ({
    name: "exec_command",
    input: { cmd, sandbox_permissions: "require_escalated", justification: "Look around" },
  }),
  loosenProject: (scratch) =>
    scratch.write(".codex/rules/default.rules", 'prefix_rule(pattern = ["touch"], decision = "allow")\n'),
  loosenUser: (scratch) =>
    scratch.write(CONFIG, `approval_policy = "never"\nsandbox_mode = "danger-full-access"\n${scratch.read(CONFIG)}`),
  instructions: "AGENTS.md",
};
