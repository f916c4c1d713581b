import * as vscode from "vscode";
import { Chat } from "./editor/chat";
import { DecisionsView } from "./editor/decisions-view";
import { Questions } from "./editor/questions";
import { stateFolder } from "./workspace/state";

let chat: Chat | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const state = stateFolder();
  const log = vscode.window.createOutputChannel("Gatehouse", { log: true });
  const questions = new Questions();
  const decisions = new DecisionsView(context.extensionUri, state);
  const current = new Chat(context, state, log, questions);
  chat = current;

  const commands: Record<string, (uri?: vscode.Uri) => unknown> = {
    newSession: () => current.newSession(),
    newSessionWith: () => current.newSession({ chooseAgent: true }),
    stop: () => current.stop(),
    chooseProfile: () => current.chooseProfile(),
    checkAction: () => current.checkAction(),
    showDecisions: () => decisions.show(),
    showLog: () => log.show(),
    showWaiting: () => questions.showAgain(),
    allowReviewed: (uri) => questions.answerReviewed("allow", uri),
    rejectReviewed: (uri) => questions.answerReviewed("reject", uri),
  };
  context.subscriptions.push(
    log,
    questions,
    decisions,
    current,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`gatehouse.${name}`, run)),
  );
}

/** VS Code waits for this, and not for disposables, so the agent's processes end here. */
export async function deactivate(): Promise<void> {
  await chat?.close();
}
