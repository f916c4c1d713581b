import { resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import { planSession } from "../../src/session/plan";
import { Session } from "../../src/session/session";
import { parseSettings } from "../../src/settings/validate";
import { script, useScratch } from "./scratch";

/** A real session on real files, with the scripted agent's process at one end and the test as the person. */
export function startSession(options: any = {}) {
  const scratch = options.scratch ?? useScratch(options.files);
  const setup = (profile = options.profile ?? { policy: "ask" }) => ({
    settings: parseSettings(
      {
        ...options.settings,
        agents: {
          [options.name ?? "scripted"]: { ...(options.name ? {} : scratch.agent(options.config)), ...options.agent },
        },
        // Most tests look at the agent's process and files from outside, so they ask for a sandbox by name.
        profiles:
          typeof profile === "string" ? { [profile]: { sandbox: "off" } } : { test: { sandbox: "off", ...profile } },
      },
      "the test",
    ),
    folders: options.folders ?? [scratch.workspace],
    overrides: options.overrides ?? [],
    ...options.setup,
    fallbackProfile: typeof profile === "string" ? profile : "test",
  });
  const questions = [];
  const log = [];
  const ask = (question) => {
    questions.push(question);
    options.answer?.(question);
  };
  const plan = planSession(options.name ?? "scripted", setup(), scratch.state);
  Object.assign(plan.agent.needs, options.needs);
  const session = new Session(plan, {
    state: scratch.state,
    log: { info: (line) => log.push(line), trace() {} },
    findDocument: () => undefined,
    person: options.unattended ? undefined : { ask, ...options.person },
    onEntry() {},
    onDecision: options.onDecision,
    worker: options.snapshots && resolve("dist/snapshot-worker.js"),
  });
  if (!options.closedByTest) onTestFinished(() => session.close());
  const entries = (type) => session.transcript.entries.filter((entry) => entry.type === type) as any[];
  return {
    ...scratch,
    session,
    setup,
    questions,
    log,
    entries,
    notices: () => entries("notice").map(({ text }) => text),
    /** Runs a turn, and resolves to what the script returned. */
    async turn(fn, data?) {
      await session.prompt(script(fn, data));
      return scratch.returned().at(-1);
    },
    async question(index = 0) {
      await expect.poll(() => questions.length).toBeGreaterThan(index);
      return questions[index];
    },
  };
}
