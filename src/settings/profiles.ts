import { kindsOf } from "../policy/ceiling";
import { narrow, type Override, type Profile } from "../policy/profile";
import { Refusal } from "./refusal";
import type { ProfileSettings, Settings } from "./schema";

const BUILT_IN: Record<string, ProfileSettings> = {
  ask: { policy: "ask" },
  "read-only": { policy: "auto-approve", ceiling: "reads" },
  allowlist: { policy: "allowlist" },
  "auto-approve": { policy: "auto-approve" },
  deny: { policy: "deny" },
};

export function profileNames(settings: Settings): string[] {
  const names = Object.keys({ ...BUILT_IN, ...settings.profiles });
  return names.filter((name) => settings.profiles?.[name] !== null);
}

/** The named profile, narrowed by the user's own `restrict` and by each override. */
export function resolveProfile(name: string, settings: Settings, overrides: readonly Override[]): Profile {
  const names = profileNames(settings);
  if (!names.includes(name)) {
    throw new Refusal(`There is no profile "${name}" in gatehouse.profiles. There are: ${names.join(", ")}.`);
  }
  const given = { ...BUILT_IN[name], ...settings.profiles?.[name] };
  const profile: Profile = {
    name,
    policy: given.policy ?? "deny",
    ceiling: kindsOf(given.ceiling ?? "unrestricted"),
    allowedTools: given.allowedTools ?? [],
    paths: given.paths ? [given.paths] : [],
    readable: given.readable ?? [],
    writable: given.writable ?? [],
    filesystem: given.filesystem ?? "write",
  };
  return [settings.restrict ?? {}, ...overrides].reduce(narrow, profile);
}
