import * as vscode from "vscode";
import { describeRule } from "../policy/rule";
import { inWorkspace } from "../policy/suggest";
import type { Grant } from "../session/entry";
import type { Question } from "../session/question";
import { visible } from "../text/visible";
import type { LiveSession } from "./live-session";
import { pickText } from "./plain-text";
import { addToProfile } from "./profile-settings";
import { reporting } from "./report";

/** Shows the rules that would spare a question, and saves the one that is picked. The gate then answers by itself. */
export async function allowAlways({ suggestions }: Question, live: LiveSession): Promise<void> {
  const { profile, agent } = live.session;
  const group = (lasting: boolean): (vscode.QuickPickItem & { save?: () => unknown })[] => [
    {
      label: lasting ? "saved in your user settings" : "until the session ends",
      kind: vscode.QuickPickItemKind.Separator,
    },
    ...suggestions.map(({ label, rules, folder }) => ({
      label,
      description: lasting ? "in this workspace" : "for this session",
      detail: pickText(rules.map(describeRule).join("; ")),
      save: () => {
        if (lasting) return save(live, "rules", inWorkspace({ label, rules, folder }, agent.launch.cwd));
        const added = rules.map((rule) => ({ ...rule, workspace: rule.path && folder, origin: "this session" }));
        return live.choose({ rules: [...live.choices.rules, ...added] });
      },
    })),
  ];
  const options = {
    title: pickText(`Always Allow, under the profile ${profile.name}`),
    placeHolder: "Choose the rule to add",
    ignoreFocusOut: true,
  };
  const picked = await vscode.window.showQuickPick([...group(false), ...group(true)], options);
  await reporting(() => picked?.save?.());
}

export async function offerGrant({ key, value }: Grant, live: LiveSession): Promise<void> {
  const { name } = live.session.profile;
  const effect = {
    readable: `${value} could be read`,
    writable: `${value} could be read and changed`,
    keyAgents: `Your ${value} agent could be used to sign and to log in as you`,
  }[key];
  const detail = visible(
    `${effect} by every agent that runs under the profile ${name}. This is saved in your user settings.`,
  );
  const add = `Add to ${key}`;
  if ((await vscode.window.showWarningMessage("Open this to the agent?", { modal: true, detail }, add)) !== add) return;
  await save(live, key, [value]);
  live.session.transcript.addNotice("info", `${value} is now in ${key}. Ask the agent to try again.`);
}

async function save(live: LiveSession, key: "rules" | Grant["key"], items: unknown[]): Promise<void> {
  await addToProfile(live.session.profile.name, key, items);
  live.choose();
}
