import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CEILINGS } from "../policy/ceiling";
import type { Setup } from "../session/setup";
import { readSettingsFile } from "../settings/file";
import type { Settings } from "../settings/schema";
import { parseOverride, parseRestriction, parseSettings } from "../settings/validate";

export interface SetupOptions {
  profile?: string;
  ceiling?: string[];
  path?: string[];
  cwd: string;
  settings?: string;
}

export function readSettings(file: string | undefined): Settings {
  return file === undefined ? {} : parseSettings(readSettingsFile(file), file);
}

export function readSetup(options: SetupOptions): Setup {
  const folder = resolve(options.cwd);
  const workspaceFile = join(folder, ".vscode", "settings.json");
  const flags = [
    ...(options.ceiling ?? []).map((set) => ({ ceiling: Object.hasOwn(CEILINGS, set) ? set : set.split(/\s*,\s*/) })),
    ...(options.path ? [{ paths: options.path }] : []),
  ];
  return {
    settings: readSettings(options.settings),
    folders: [folder],
    overrides: [
      ...(existsSync(workspaceFile) ? parseRestriction(readSettingsFile(workspaceFile), workspaceFile) : []),
      ...flags.map((flag) => parseOverride(flag, "the command line")),
    ],
    profile: options.profile,
    fallbackProfile: "deny",
  };
}
