import bytes from "bytes";
import ms from "ms";
import { kindsOf } from "../policy/ceiling";
import { narrow, type Override, type Profile } from "../policy/profile";
import { protectionRules } from "../policy/protect";
import { BUILT_IN, type Rule, type RuleFields } from "../policy/rule";
import { BUILT_IN_PROFILES } from "./built-in-profiles";
import { Refusal } from "./refusal";
import type { Restriction, Settings } from "./schema";

export function profileNames(settings: Settings): string[] {
  const names = new Set([...BUILT_IN_PROFILES.keys(), ...Object.keys(settings.profiles ?? {})]);
  return [...names].filter((name) => settings.profiles?.[name] !== null);
}

/** The named profile, narrowed by the user's own `restrict` and by each override. */
export function resolveProfile(name: string, settings: Settings, overrides: readonly Override[]): Profile {
  const names = profileNames(settings);
  if (!names.includes(name)) {
    throw new Refusal(`There is no profile "${name}" in gatehouse.profiles. There are: ${names.join(", ")}.`);
  }
  const builtIn = BUILT_IN_PROFILES.get(name);
  const own = settings.profiles?.[name];
  const given = { ...builtIn, ...own };
  const {
    enabled = false,
    allowedCommands = [],
    outputLimit = "1MB",
    commandTimeout = "5m",
    maxConcurrent = 8,
  } = given.terminal ?? {};
  const profile: Profile = {
    name,
    description: own?.policy || own?.ceiling ? undefined : builtIn?.description,
    policy: given.policy ?? "deny",
    ceiling: kindsOf(given.ceiling ?? "unrestricted"),
    allowedTools: given.allowedTools ?? [],
    rules: [
      ...withOrigin(own?.rules, (index) => `gatehouse.profiles.${name}.rules[${index}]`),
      ...withOrigin(builtIn?.rules, () => BUILT_IN),
      ...protectionRules(given.protect ?? {}),
    ],
    paths: given.paths ? [given.paths] : [],
    readable: given.readable ?? [],
    writable: given.writable ?? [],
    filesystem: given.filesystem ?? "write",
    sandbox: given.sandbox ?? "auto",
    keyAgents: given.keyAgents ?? [],
    terminal: {
      enabled,
      allowedCommands,
      outputBytes: bytes(outputLimit) as number,
      timeoutMs: ms(commandTimeout as ms.StringValue),
      maxConcurrent,
    },
  };
  return [overrideOf(settings.restrict ?? {}, "your user settings"), ...overrides].reduce(narrow, profile);
}

export function overrideOf({ rules, ...rest }: Restriction, file: string): Override {
  return rules
    ? { ...rest, rules: withOrigin(rules, (index) => `gatehouse.restrict.rules[${index}] in ${file}`) }
    : rest;
}

function withOrigin(rules: readonly RuleFields[] | undefined, origin: (index: number) => string): Rule[] {
  return (rules ?? []).map((rule, index) => ({ ...rule, origin: origin(index) }));
}
