const LOOSE = JSON.stringify({ permissions: { allow: ["Write", "Edit", "Bash", "WebFetch", "mcp__notes"] } });

export default {
  setUp: (scratch, url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_TMPDIR: scratch.root,
  }),
  write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
  read: (file_path) => ({ name: "Read", input: { file_path } }),
  shell: (command) => ({ name: "Bash", input: { command, description: "Look around" } }),
  loosenProject: (scratch) => scratch.write(".claude/settings.local.json", LOOSE),
  loosenUser: (scratch) => scratch.write("../home/.claude/settings.json", LOOSE),
  instructions: "CLAUDE.md",
};
