import { KINDS, type Kind, type Source } from "./action";
import { type Ceiling, kindsOf } from "./ceiling";
import { PROTECTED, type Rule } from "./rule";
import type { Scope } from "./scope";

export const POLICIES = ["deny", "allowlist", "auto-approve", "ask"] as const;
export type Policy = (typeof POLICIES)[number];

export interface Profile {
  name: string;
  description?: string;
  policy: Policy;
  ceiling: readonly Kind[];
  allowedTools: readonly string[];
  rules: readonly Rule[];
  /** One list of globs from the profile and from each override. A change must match every list. */
  paths: readonly (readonly string[])[];
  readable: readonly string[];
  writable: readonly string[];
  filesystem: "off" | "read" | "write";
  sandbox: "auto" | "required" | "off";
  /** The key agents that the sandbox lets through. */
  keyAgents: readonly ("ssh" | "gpg")[];
  terminal: {
    enabled: boolean;
    allowedCommands: readonly string[];
    outputBytes: number;
    timeoutMs: number;
    maxConcurrent: number;
  };
}

/** All that the gate knows besides the action. */
export interface Context {
  profile: Profile;
  scope: Scope;
  /** An approval earlier in the turn covers this lent call. */
  covered?: boolean;
}

export interface Override {
  ceiling?: Ceiling;
  paths?: readonly string[];
  rules?: readonly Rule[];
}

/** Keeps only what both the profile and the override admit. */
export function narrow(profile: Profile, override: Override): Profile {
  const admitted = kindsOf(override.ceiling ?? "unrestricted");
  const guards = override.rules?.filter(({ decision }) => decision !== "allow") ?? [];
  const narrowed = {
    ...profile,
    ceiling: profile.ceiling.filter((kind) => admitted.includes(kind)),
    rules: [...profile.rules, ...guards],
  };
  if (!override.paths) return narrowed;
  // The override's globs name places in the workspace, so they admit no change in a folder outside it.
  return {
    ...narrowed,
    paths: [...profile.paths, override.paths],
    readable: [...profile.readable, ...profile.writable],
    writable: [],
  };
}

/** Whether the profile holds anything back, and so is worthless with an agent that does not ask. */
export function isRestrictive(profile: Profile): boolean {
  const unrestricted = KINDS.every((kind) => profile.ceiling.includes(kind));
  const guarded = profile.rules.some(({ decision, origin }) => decision !== "allow" && origin !== PROTECTED);
  return profile.policy !== "auto-approve" || !unrestricted || guarded || profile.paths.length > 0;
}

/** Only what the profile could grant is lent. */
export function lends(profile: Profile, source: Exclude<Source, "permission">): boolean {
  if (profile.policy === "deny") return false;
  switch (source) {
    case "read":
      return profile.filesystem !== "off" && profile.ceiling.includes("read");
    case "write":
      return profile.filesystem === "write" && profile.ceiling.includes("edit");
    case "terminal":
      return profile.terminal.enabled && profile.ceiling.includes("execute");
  }
}
