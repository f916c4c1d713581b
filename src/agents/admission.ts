import { isRestrictive, type Profile } from "../policy/profile";
import { Refusal } from "../settings/refusal";
import type { Agent } from "./catalogue";

/** A policy only answers questions, so a restrictive profile is refused for an agent that is known not to ask. */
export function admit(agent: Agent, profile: Profile): void {
  if (!isRestrictive(profile)) return;
  const refuse = (cause: string, fix: string): never => {
    throw new Refusal(`${agent.label} ${cause}, so the profile "${profile.name}" could not hold it back. ${fix}`);
  };
  const key = `gatehouse.agents.${agent.name}`;
  if (agent.asks === "never") refuse("never asks before it acts", "Use another agent, or the auto-approve profile.");
  for (const [name, value] of Object.entries(condition(agent).env)) {
    if (agent.launch.env[name] === value) continue;
    refuse(`asks only when ${name} is ${value}`, `Correct ${name} in ${key}.env, or remove it for a built-in agent.`);
  }
  const { modes } = condition(agent);
  if (agent.mode && modes.length > 0 && !modes.includes(agent.mode)) {
    refuse(`does not ask in the mode "${agent.mode}"`, `Set ${key}.mode to one of: ${modes.join(", ")}.`);
  }
}

/** The mode to set before the first prompt, if any. */
export function startMode(agent: Agent, offered: readonly string[]): string | undefined {
  const { modes } = condition(agent);
  return agent.mode ?? modes.find((mode) => offered.includes(mode)) ?? modes[0];
}

function condition({ asks }: Agent): { modes: string[]; env: Record<string, string> } {
  const { mode = [], env = {} } = typeof asks === "object" ? asks : {};
  return { modes: [mode].flat(), env };
}
