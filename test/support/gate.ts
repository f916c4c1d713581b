import { resolve } from "node:path";
import { resolveProfile } from "../../src/settings/profiles";
import { parseSettings } from "../../src/settings/validate";

export const ROOT = resolve("/work/project");
export const OPTIONS = [
  { optionId: "always", name: "Always", kind: "allow_always" },
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
];

export const at = (path) => ({ path, realPath: resolve(ROOT, path) });

export function action(fields = {}): any {
  return {
    source: "permission",
    tool: "edit",
    kind: "edit",
    cwd: ROOT,
    locations: [at("src/a.ts")],
    options: OPTIONS,
    ...fields,
  };
}

/** The gate's context for a profile, given by its built-in name or as in the settings. */
export function context(given, overrides = [], { ignoresCase = false } = {}): any {
  const settings = parseSettings({ profiles: typeof given === "string" ? {} : { test: given } }, "the test");
  const profile = resolveProfile(typeof given === "string" ? given : "test", settings, overrides);
  const { readable, writable } = profile;
  return {
    profile,
    scope: {
      workspace: [{ realPath: ROOT, ignoresCase }],
      readable,
      writable,
      scratch: [],
      state: resolve(ROOT, ".state"),
    },
  };
}
