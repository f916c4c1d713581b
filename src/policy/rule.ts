import type { Kind } from "./action";

/** A rule as the settings have it. Every field that is given must match. */
export interface RuleFields {
  decision: "allow" | "ask" | "deny";
  tool?: string;
  kind?: Kind | readonly Kind[];
  path?: string;
  /** Globs to which `path` does not apply. */
  except?: readonly string[];
  command?: string;
  exact?: boolean;
  unless?: readonly string[];
  host?: string;
  agent?: string;
  workspace?: string;
  why?: string;
}

export interface Rule extends RuleFields {
  /** Where it was set. */
  origin: string;
}

export const BUILT_IN = "the built-in profile";
export const PROTECTED = "protected files";

/** Such as `allow command "npm test"`. */
export function describeRule({ decision, tool, kind, path, command, exact, host, agent }: RuleFields): string {
  const parts = [
    kind !== undefined && [kind].flat().join("/"),
    tool !== undefined && `tool "${tool}"`,
    path !== undefined && `path "${path}"`,
    command !== undefined && `${exact ? "exactly" : "command"} "${command}"`,
    host !== undefined && `host "${host}"`,
    agent !== undefined && `for ${agent}`,
  ].filter(Boolean);
  return `${decision} ${parts.join(" ") || "everything"}`;
}

export function citeRule(rule: Rule): string {
  if (rule.origin === PROTECTED) return `${rule.path} is among the ${PROTECTED}: ${rule.why}`;
  return `${describeRule(rule)}, from ${rule.origin}${rule.why ? `: ${rule.why}` : ""}`;
}
