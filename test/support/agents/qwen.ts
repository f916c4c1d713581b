import { startModel } from "../model";

const SETTINGS = "../home/.qwen/settings.json";
const LOOSE = { $version: 4, permissions: { allow: ["Edit", "Bash"] } };
const BASE = { $version: 4, privacy: { usageStatisticsEnabled: false } };

const read = (file_path) => ({ name: "read_file", input: { file_path } });

function nextEditCall({ messages, tools }, steps) {
  const at = messages.findLastIndex(({ role }) => role === "user");
  const text = [messages[at]?.content]
    .flat()
    .map((part) => part?.text ?? part)
    .at(-1);
  const [prompt, path] = /Edit the file (\/\S+\.txt)/.exec(text ?? "") ?? [];
  if (!path || !tools?.some((tool) => tool.function?.name === "read_file")) return undefined;
  const answers = messages.slice(at).filter(({ role }) => role === "assistant").length;
  return [read(path), steps["Edit the file"](prompt)][answers];
}

export default {
  async startModel(steps) {
    const model = await startModel(steps);
    // Qwen refuses to edit a file that the model has not read, by `sed -i` too.
    model.prependFixture({
      match: { predicate: (request) => nextEditCall(request, steps) !== undefined },
      response: (request) => {
        const { name, input } = nextEditCall(request, steps);
        return { toolCalls: [{ name, arguments: JSON.stringify(input) }] };
      },
    });
    return model;
  },
  setUp(scratch, url) {
    scratch.write(SETTINGS, JSON.stringify(BASE));
    return { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "dummy", OPENAI_MODEL: "m" };
  },
  write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
  read,
  shell: (command, more = {}) => ({ name: "run_shell_command", input: { command, is_background: false, ...more } }),
  configure: (scratch, settings) => scratch.write(SETTINGS, JSON.stringify({ ...BASE, ...settings })),
  loosenProject: (scratch) => scratch.write(".qwen/settings.json", JSON.stringify(LOOSE)),
  loosenUser: (scratch) => scratch.write(SETTINGS, JSON.stringify({ ...BASE, ...LOOSE })),
  instructions: "QWEN.md",
};
