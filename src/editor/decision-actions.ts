// What the person can do from the Decisions view.

import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Filter } from "../history/filter";
import { recordedAction } from "../history/judgement";
import type { DecisionRecord } from "../history/record";
import { clearHistory } from "../history/retention";
import type { Suggested } from "../history/suggest";
import { describeRule } from "../policy/rule";
import { inWorkspace, suggestDenials, suggestRules } from "../policy/suggest";
import { replayContexts } from "../session/replay-context";
import { profileNameOf, type Setup } from "../session/setup";
import { profileNames } from "../settings/profiles";
import { count } from "../text/words";
import type { RecordAction } from "../webview/decisions/messages";
import { HISTORY_WORKER } from "../workspace/state";
import { Thread } from "../workspace/thread";
import type { HistoryJobs } from "./history-worker";
import { notificationText, pickText } from "./plain-text";
import { addToProfile, showRule } from "./profile-settings";
import { withProgress } from "./report";
import { readSetup } from "./setup";
import { workingFolder } from "./workspace";

export const recordActions = {
  showRule: ({ rule, profile }) => rule && showRule(rule, profile),
  makeRule,
  copyTool: ({ tool }) => copy(tool ?? ""),
  copyRecord: (record) => copy(JSON.stringify(record, null, 2)),
} satisfies Partial<Record<RecordAction, (record: DecisionRecord, state: string) => unknown>>;

/** `profile` is the wanted one if that exists, and else the default. */
export function readProfiles(wanted: string): { setup: Setup; profiles: string[]; profile: string } {
  const setup = readSetup();
  const profiles = profileNames(setup.settings);
  return {
    setup,
    profiles,
    profile: profiles.includes(wanted) ? wanted : profileNameOf(setup.settings.defaultAgent, setup),
  };
}

export async function acceptSuggestion({ profile, rules }: Pick<Suggested, "profile" | "rules">): Promise<void> {
  await addToProfile(profile, "rules", rules);
  vscode.window.setStatusBarMessage(pickText(`Saved in the profile ${profile}.`), 4000);
}

export async function exportDecisions(filter: Filter): Promise<void> {
  const formats = [
    { label: "JSON Lines", description: "whole records", format: "jsonl" },
    { label: "CSV", description: "for a spreadsheet", format: "csv" },
  ] as const;
  const picked = await vscode.window.showQuickPick(formats, { title: "Export the Filtered Decisions" });
  if (!picked) return;
  const defaultUri = vscode.Uri.file(join(homedir(), `decisions.${picked.format}`));
  const uri = await vscode.window.showSaveDialog({ defaultUri, saveLabel: "Export" });
  if (!uri) return;
  if (uri.scheme !== "file") throw new Error("Choose a place on the machine that holds the workspace.");
  const thread = new Thread<HistoryJobs>(HISTORY_WORKER);
  const written = await withProgress("Exporting decisions", ({ signal }) => {
    signal.addEventListener("abort", () => void thread.stop());
    return thread.run("export", { filter, format: picked.format, path: uri.fsPath }).finally(() => thread.stop());
  });
  if (written !== undefined)
    void vscode.window.showInformationMessage(
      notificationText(`Exported ${count(written, "decision")} to ${uri.fsPath}.`),
    );
}

export async function clearDecisions(state: string): Promise<void> {
  const detail = "The decisions of every workspace are deleted, whatever the filter. This cannot be undone.";
  if (await vscode.window.showWarningMessage("Clear the history?", { modal: true, detail }, "Clear All"))
    await clearHistory(state);
}

async function makeRule(record: DecisionRecord, state: string): Promise<void> {
  const { profile, workspace, gate } = record;
  const action = recordedAction(record);
  if (!action || gate?.partial) throw new Error("This record holds too little of the action to make a rule from.");
  const context = replayContexts(readSetup(), state, workingFolder())(record, profile);
  const items = [...suggestRules(action, context), ...suggestDenials(action, context)].map((suggestion) => ({
    label: `${suggestion.rules[0]?.decision === "allow" ? "Allow" : "Deny"} ${suggestion.label.toLowerCase()}`,
    detail: pickText(suggestion.rules.map(describeRule).join("; ")),
    rules: inWorkspace(suggestion, workspace),
  }));
  if (items.length === 0) throw new Error(`No rule would change what the profile ${profile} answers to this.`);
  const picked = await vscode.window.showQuickPick(items, {
    title: pickText(`Add a Rule to the Profile ${profile}`),
    placeHolder: "It is saved in your user settings, for the decision's workspace",
  });
  if (picked) await acceptSuggestion({ profile, rules: picked.rules });
}

async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  vscode.window.setStatusBarMessage("Copied.", 2000);
}
