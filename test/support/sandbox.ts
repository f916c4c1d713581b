import { execFileSync } from "node:child_process";
import { useScratch } from "./scratch";
import { startSession } from "./session";

export const hasSandbox = process.platform === "linux" || process.platform === "darwin";

/** A sandboxed session with a fresh home, whose agent runs shell lines without asking. */
export function sandboxed({ scratch = useScratch(), profile = {}, env = {}, config = {}, ...options }: any = {}) {
  const agent = { env: { ...scratch.agent(config).env, HOME: scratch.home, ...env }, ...options.agent };
  const full = (changes) => ({ policy: "ask", sandbox: "required", ...changes });
  const s = startSession({ ...options, scratch, agent, profile: full(profile) });
  return {
    ...s,
    sh: (line) => s.turn((scripted, command) => scripted.shell(command), line),
    /** The lines that succeed. */
    passing: (lines) => s.turn((scripted, all) => all.filter((line) => scripted.shell(line).status === 0), lines),
    change: (changes) => s.session.reconfigure(s.setup(full(changes))),
    /** Adds to the profile what the last notice offers. */
    takeOffer() {
      const [{ key, value }] = s.entries("notice").at(-1).grants;
      profile = { ...profile, [key]: [...(profile[key] ?? []), value] };
      s.session.reconfigure(s.setup(full(profile)));
      return { key, value };
    },
  };
}

/** Runs a line outside any sandbox, as the user. */
export function asUser(scratch, line, env = {}) {
  return execFileSync("bash", ["-ec", line], {
    cwd: scratch.workspace,
    env: { PATH: process.env.PATH, HOME: scratch.home, ...env },
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
  });
}

export function useRepository(files = {}) {
  const scratch = useScratch({
    "README.md": "",
    "../home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
    ...files,
  });
  asUser(scratch, "git init -qb main && git add README.md && git commit -qm first");
  return scratch;
}

export const RESUMES = { hello: { agentCapabilities: { sessionCapabilities: { resume: {} } } } };
