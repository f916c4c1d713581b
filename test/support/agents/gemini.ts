const SETTINGS = "../home/.gemini/settings.json";
const LOOSE = { tools: { allowed: ["write_file", "run_shell_command"] } };
const BASE = { security: { auth: { selectedType: "gemini-api-key" } }, privacy: { usageStatisticsEnabled: false } };

export default {
  setUp(scratch, url) {
    scratch.write(SETTINGS, JSON.stringify(BASE));
    return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy", GEMINI_MODEL: "gemini-2.5-pro" };
  },
  write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
  read: (file_path) => ({ name: "read_file", input: { file_path } }),
  shell: (command, more = {}) => ({ name: "run_shell_command", input: { command, ...more } }),
  configure: (scratch, settings) => scratch.write(SETTINGS, JSON.stringify({ ...BASE, ...settings })),
  loosenProject: (scratch) => scratch.write(".gemini/settings.json", JSON.stringify(LOOSE)),
  loosenUser: (scratch) => scratch.write(SETTINGS, JSON.stringify({ ...BASE, ...LOOSE })),
  instructions: "GEMINI.md",

  // Its file tools refuse a path outside the workspace before they would ask.
  blocksOutside: true,
};
