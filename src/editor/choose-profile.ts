import * as vscode from "vscode";
import { CEILING_NAMES, kindsOf, nameCeiling } from "../policy/ceiling";
import type { Override } from "../policy/profile";
import { profileNames, resolveProfile } from "../settings/profiles";
import { parseOverride } from "../settings/validate";
import { messageOf } from "../text/words";
import type { Conversation } from "./conversation";
import { pickText } from "./plain-text";
import { reporting } from "./report";
import { readSetup } from "./setup";

type Item = vscode.QuickPickItem & { run?: () => unknown };

/** Switches the session's profile, or narrows it. */
export function chooseProfile(conversation: Conversation): Promise<void> {
  return reporting(async () => {
    const { settings } = readSetup();
    const { ceiling, paths } = conversation.choices.override;
    const profiles = profileNames(settings).map((name): Item => {
      const profile = resolveProfile(name, settings, []);
      return {
        label: pickText(name),
        description: name === conversation.session.profile.name ? "current" : undefined,
        detail: profile.description ?? `Policy ${profile.policy}, ceiling ${nameCeiling(profile.ceiling)}.`,
        run: () => conversation.choose({ profile: name }),
      };
    });
    const items: Item[] = [
      ...profiles,
      { label: "narrow this session", kind: vscode.QuickPickItemKind.Separator },
      {
        label: "$(fold-up) Ceiling…",
        description: ceiling && nameCeiling(kindsOf(ceiling)),
        run: () => chooseCeiling(conversation),
      },
      {
        label: "$(folder) Paths…",
        description: paths && pickText(paths.join(", ")),
        run: () => choosePaths(conversation),
      },
    ];
    await (await vscode.window.showQuickPick(items, { title: "Profile for This Session" }))?.run?.();
  });
}

/** Under a restrictive profile, only the modes in which the agent asks are listed. */
export async function chooseMode({ session }: Conversation): Promise<void> {
  const { link } = session;
  const items = link.modes.map(({ id, name }) => ({
    id,
    label: pickText(name),
    description: id === link.connection.controls.mode ? "current" : undefined,
  }));
  if (items.length === 0) throw new Error(`${session.agent.label} has no modes to choose from.`);
  const hidden = link.connection.controls.modes.length - items.length;
  const placeHolder =
    hidden > 0 ? `Modes in which it does not ask are left out under the profile ${session.profile.name}` : undefined;
  const picked = await vscode.window.showQuickPick(items, {
    title: pickText(`Mode of ${session.agent.label}`),
    placeHolder,
  });
  // The profile may have changed while the list was open.
  if (picked && link.modes.some(({ id }) => id === picked.id)) await link.makeAsk(picked.id);
}

async function chooseCeiling(conversation: Conversation): Promise<void> {
  const items = CEILING_NAMES.map((name) => ({
    label: name,
    description: name === "unrestricted" ? "as the profile has it" : kindsOf(name).join(", "),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Ceiling for This Session",
    placeHolder: "It can only narrow the profile",
  });
  if (picked) conversation.choose({ override: { ...conversation.choices.override, ceiling: picked.label } });
}

async function choosePaths(conversation: Conversation): Promise<void> {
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
    value: conversation.choices.override.paths?.join(", "),
    validateInput(value) {
      try {
        read(value);
        return undefined;
      } catch (error) {
        return messageOf(error).split("\n").at(-1);
      }
    },
  });
  if (text !== undefined) conversation.choose({ override: { ...conversation.choices.override, paths: read(text) } });
}
