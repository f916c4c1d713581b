import { isRestrictive, type Profile } from "../policy/profile";
import { Refusal } from "../settings/refusal";
import type { Agent } from "./catalogue";
import type { ProbeStatus } from "./probe-store";

/** What is known of whether a running agent asks. */
export type Standing = "verified" | "newer" | "unverified" | "bypassed";

/** A refusal that a passed probe, or the person's say-so, would lift. */
export class NeedsProbe extends Refusal {}

export interface Condition {
  /** Empty if any mode will do. */
  modes: string[];
  env: Record<string, string>;
  options: Record<string, string>;
}

export function conditionOf({ asks }: Agent): Condition {
  const { mode = [], env = {}, options = {} } = typeof asks === "object" ? asks : {};
  return { modes: [mode].flat(), env, options };
}

/** A policy only answers questions, so a restrictive profile is refused for an agent that is known not to ask. */
export function admit(agent: Agent, profile: Profile): void {
  if (!isRestrictive(profile)) return;
  const key = `gatehouse.agents.${agent.name}`;
  const { modes, env } = conditionOf(agent);
  if (agent.asks === "never") {
    throw new Refusal(
      refusal(agent, profile, "never asks before it acts", "Use another agent, or the auto-approve profile."),
    );
  }
  for (const [name, value] of Object.entries(env)) {
    if (agent.launch.env[name] === value) continue;
    const [cause, fix] = agent.adapter
      ? ["as Gatehouse sets it", `Remove ${name} from ${key}.env.`]
      : [JSON.stringify(value), `Set it in ${key}.env.`];
    throw new Refusal(refusal(agent, profile, `asks only when ${name} is ${cause}`, fix));
  }
  if (agent.mode && modes.length > 0 && !modes.includes(agent.mode)) {
    const fix = `Set ${key}.mode to one of: ${modes.join(", ")}.`;
    throw new Refusal(refusal(agent, profile, `does not ask in the mode "${agent.mode}"`, fix));
  }
}

/** A built-in's declaration holds for the version that was tested, and is taken on trust for a later one. */
export function standingOf(agent: Agent, version: string | null, probe: ProbeStatus): Standing {
  if (probe === "bypassed") return "bypassed";
  if (probe === "passed") return "verified";
  const tested = agent.adapter?.package?.version;
  if (!tested) return agent.asks === undefined ? "unverified" : "verified";
  if (version === tested) return "verified";
  const release = /^\d+\.\d+\.\d+/.exec(version ?? "")?.[0] ?? "";
  return release.localeCompare(tested, "en", { numeric: true }) > 0 ? "newer" : "unverified";
}

/** The rest of admission, once the agent has told its version. */
export function admitStanding(agent: Agent, profile: Profile, standing: Standing, takesUnverified: boolean): void {
  if (!isRestrictive(profile)) return;
  const probe = `gatehouse probe --agent ${agent.name}`;
  if (standing === "bypassed") {
    throw new Refusal(
      refusal(agent, profile, "acted without asking in its last probe", `Correct its settings, then run: ${probe}`),
    );
  }
  if (standing !== "unverified" || takesUnverified) return;
  const tested = agent.adapter?.package?.version;
  const [cause, other] = tested
    ? [`is older than ${tested}, the version that is known to ask`, "update it"]
    : ["is not known to ask before it acts", `declare gatehouse.agents.${agent.name}.asks`];
  throw new NeedsProbe(
    refusal(agent, profile, cause, `Probe it (${probe}), ${other}, or start it unverified (--unverified).`),
  );
}

function refusal({ label }: Agent, profile: Profile, cause: string, fix: string): string {
  return `${label} ${cause}, so the profile "${profile.name}" may not hold it back. ${fix}`;
}
