import * as vscode from "vscode";
import type { LiveSession } from "./live-session";
import { pickText } from "./plain-text";

/** Under a restrictive profile, only the modes in which the agent asks are listed. */
export async function chooseMode({ session }: LiveSession): Promise<void> {
  const { link } = session;
  await session.started;
  if (link.modes.length === 0) throw new Error(`${session.agent.label} has no modes to choose from.`);
  const hides = link.modes.length < link.connection.controls.modes.length;
  const hint = hides
    ? `Modes in which it does not ask are left out under the profile ${session.profile.name}`
    : undefined;
  const mode = await pickValue(`Mode of ${session.agent.label}`, link.modes, link.connection.controls.mode, hint);
  // The profile may have changed while the list was open.
  if (mode !== undefined && link.modes.some(({ id }) => id === mode)) await link.makeAsk(mode);
}

/** The option of a category, or one that the person picks. */
export async function chooseOption({ session }: LiveSession, category?: string): Promise<void> {
  const { link } = session;
  await session.started;
  const options = link.options.filter((option) => category === undefined || option.category === category);
  if (options.length === 0) throw new Error(`${session.agent.label} has no ${category ?? "options"} to choose.`);
  const items = options.map((option) => ({
    option,
    label: pickText(option.name),
    description: pickText(option.values.find(({ id }) => id === option.current)?.name ?? ""),
  }));
  const option = category
    ? options[0]
    : (await vscode.window.showQuickPick(items, { title: pickText(`Options of ${session.agent.label}`) }))?.option;
  const value = option && (await pickValue(option.name, option.values, option.current));
  if (option && value !== undefined && link.options.some(({ id }) => id === option.id))
    await link.connection.setOption(option.id, value);
}

async function pickValue(
  title: string,
  values: { id: string; name: string }[],
  current?: string,
  placeHolder?: string,
): Promise<string | undefined> {
  const items = values.map(({ id, name }) => ({
    id,
    label: pickText(name),
    description: id === current ? "current" : undefined,
  }));
  return (await vscode.window.showQuickPick(items, { title: pickText(title), placeHolder }))?.id;
}
