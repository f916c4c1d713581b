// The two directions between an action as the gate saw it and what a record keeps of that.

import type { Action, Location } from "../policy/action";
import { shortCeiling } from "../policy/ceiling";
import type { Verdict } from "../policy/decide";
import type { Context } from "../policy/profile";
import { holds } from "../policy/scope";
import { parseLine } from "../policy/shell/parse";
import { whyNotAllowed } from "../policy/steps";
import { isDirect } from "../policy/subject";
import type { DecisionRecord, Judgement } from "./record";

export function judgementOf(action: Action, context: Context, verdict: Verdict): Judgement {
  const { locations, writes, reaches, cwd } = action;
  const { workspace, scratch } = context.scope;
  const used = scratch.filter((folder) =>
    [locations, reaches ?? [], ...(writes ?? [])].flat().some(({ realPath }) => holds(folder, realPath ?? "")),
  );
  return {
    decision: verdict.decision,
    reason: verdict.decision === "ask" ? undefined : verdict.reason,
    policy: context.profile.policy,
    ceiling: shortCeiling(context.profile.ceiling),
    why: whyNotAllowed(action, context, verdict),
    alsoKinds: action.alsoKinds,
    foreignShell: action.line?.foreign || undefined,
    writes: writes?.length ? writes.map(({ length }) => length) : undefined,
    reaches: reaches?.length
      ? reaches.map((reach) => (isDirect(reach, cwd) ? (reach.realPath as string) : reach))
      : undefined,
    folders: workspace.length > 1 || workspace[0]?.ignoresCase ? workspace : undefined,
    scratch: used.length > 0 ? used : undefined,
  };
}

/** Undefined for what the gate never judged. It reads nothing from the disk, which has moved on. */
export function recordedAction(record: DecisionRecord): Action | undefined {
  const { source, tool, kind, command, cwd, url, options, gate } = record;
  if (!gate || source === "disk") return undefined;
  const locations: Location[] = [...record.locations];
  const writes = gate.writes
    ?.toReversed()
    .map((length) => locations.splice(locations.length - length))
    .reverse();
  return {
    source,
    tool: tool ?? undefined,
    kind,
    alsoKinds: gate.alsoKinds,
    command,
    line: command === undefined ? undefined : Object.assign(parseLine(command), { foreign: gate.foreignShell }),
    assigns: record.env !== undefined,
    writes,
    reaches: gate.reaches?.map((reach) => (typeof reach === "string" ? { path: reach, realPath: reach } : reach)),
    cwd,
    url,
    locations,
    options,
  };
}
