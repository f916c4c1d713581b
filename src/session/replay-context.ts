import { BUILT_IN } from "../agents/built-in";
import type { ContextFor } from "../history/replay";
import type { Context } from "../policy/profile";
import { readRestriction } from "../settings/validate";
import { forAgent } from "./plan";
import { contextOf, type Setup } from "./setup";

/** The context that a new session in the record's workspace would have. `own` holds for its workspace in place of the files there. */
export function replayContexts(setup: Setup, state: string, own?: string): ContextFor {
  const known = new Map<string, Context>();
  return ({ agent, workspace, gate }, profile) => {
    const unusual = gate?.folders || gate?.scratch ? JSON.stringify([gate.folders, gate.scratch]) : "";
    const key = `${profile}\0${agent}\0${workspace}\0${unusual}`;
    let context = known.get(key);
    if (!context) {
      const folders = gate?.folders ?? [{ realPath: workspace, ignoresCase: false }];
      const overrides =
        workspace === own ? setup.overrides : folders.flatMap(({ realPath }) => readRestriction(realPath));
      const adapter = BUILT_IN.get(agent);
      const about = { adapter, label: adapter?.label ?? agent, scratch: gate?.scratch ?? [] };
      context = forAgent(contextOf(profile, agent, { ...setup, overrides }, folders, state), about);
      known.set(key, context);
    }
    return context;
  };
}
