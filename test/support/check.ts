import { check } from "../../src/session/check";
import { actionOf } from "../../src/session/request";
import { contextOf, workspaceOf } from "../../src/session/setup";
import { parseRestriction, parseSettings } from "../../src/settings/validate";
import { OPTIONS } from "./gate";

/** The gate on a real workspace, for a profile given by its built-in name or as in the settings. */
export function gateFor(
  scratch,
  profile,
  { restrict, ignoresCase = false, name = "test", folders = [scratch.workspace] }: any = {},
) {
  const settings = parseSettings({ profiles: typeof profile === "string" ? {} : { [name]: profile } }, "the test");
  const setup = { settings, folders, overrides: parseRestriction({ restrict }, "the workspace"), fallbackProfile: "" };
  const workspace = workspaceOf(setup).map((folder) => ({ ...folder, ignoresCase }));
  const context = contextOf(typeof profile === "string" ? profile : name, "mine", setup, workspace, scratch.state);
  /** A string is a shell line. */
  const factsOf = (given): any => ({
    paths: [],
    foreignShell: false,
    ...(typeof given === "string" ? { kind: "execute", command: given } : given),
  });
  return {
    context,
    check: (given) => check(factsOf(given), context),
    decision: (given) => check(factsOf(given), context).decision,
    action: (given) =>
      actionOf({ source: "permission", facts: factsOf(given), options: OPTIONS }, scratch.workspace, context),
  };
}

export const allow = (command, more = {}) => ({ decision: "allow", command, ...more });
export const deny = (command, more = {}) => ({ decision: "deny", command, ...more });
export const file = (kind, ...paths) => ({ kind, paths });
