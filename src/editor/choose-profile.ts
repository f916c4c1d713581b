import * as vscode from "vscode";
import { CEILING_NAMES, kindsOf, nameCeiling } from "../policy/ceiling";
import type { Override } from "../policy/profile";
import { profileNames, resolveProfile } from "../settings/profiles";
import { parseOverride } from "../settings/validate";
import { messageOf } from "../text/words";
import type { LiveSession } from "./live-session";
import { pickText } from "./plain-text";
import { readSetup } from "./setup";

type Item = vscode.QuickPickItem & { run?: () => unknown };

/** Switches the session's profile, or narrows it. */
export async function chooseProfile(live: LiveSession): Promise<void> {
  const { settings } = readSetup();
  const { ceiling, paths } = live.choices.override;
  const profiles = profileNames(settings).map((name): Item => {
    const profile = resolveProfile(name, settings, []);
    return {
      label: pickText(name),
      description: name === live.session.profile.name ? "current" : undefined,
      detail: profile.description ?? `Policy ${profile.policy}, ceiling ${nameCeiling(profile.ceiling)}.`,
      run: () => live.choose({ profile: name }),
    };
  });
  const items: Item[] = [
    ...profiles,
    { label: "narrow this session", kind: vscode.QuickPickItemKind.Separator },
    {
      label: "$(fold-up) Ceiling…",
      description: ceiling && nameCeiling(kindsOf(ceiling)),
      run: () => chooseCeiling(live),
    },
    {
      label: "$(folder) Paths…",
      description: paths && pickText(paths.join(", ")),
      run: () => choosePaths(live),
    },
  ];
  await (await vscode.window.showQuickPick(items, { title: "Profile for This Session" }))?.run?.();
}

async function chooseCeiling(live: LiveSession): Promise<void> {
  const items = CEILING_NAMES.map((name) => ({
    label: name,
    description: name === "unrestricted" ? "as the profile has it" : kindsOf(name).join(", "),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Ceiling for This Session",
    placeHolder: "It can only narrow the profile",
  });
  if (picked) live.choose({ override: { ...live.choices.override, ceiling: picked.label } });
}

async function choosePaths(live: LiveSession): Promise<void> {
  const read = (text: string): Override["paths"] => {
    // A comma inside braces belongs to the glob.
    const paths = text
      .split(/,(?![^{]*\})/)
      .map((glob) => glob.trim())
      .filter(Boolean);
    return paths.length > 0 ? parseOverride({ paths }, "this box").paths : undefined;
  };
  const text = await vscode.window.showInputBox({
    title: "Paths for This Session",
    prompt: "Changes are confined to these globs, separated by commas. Leave it empty for no limit.",
    placeHolder: "docs/**, README.md",
    value: live.choices.override.paths?.join(", "),
    validateInput(value) {
      try {
        read(value);
        return undefined;
      } catch (error) {
        return messageOf(error).split("\n").at(-1);
      }
    },
  });
  if (text !== undefined) live.choose({ override: { ...live.choices.override, paths: read(text) } });
}
