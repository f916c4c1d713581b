import * as vscode from "vscode";
import { Chat } from "./editor/chat";
import type { CommandName } from "./editor/commands";
import { DecisionsView } from "./editor/decisions-view";
import { Questions } from "./editor/questions";
import type { Services } from "./editor/services";
import { serveSnapshots } from "./editor/snapshot-files";
import { stateFolder } from "./workspace/state";

const CHAT_COMMANDS: CommandName[] = [
  "newSession",
  "newSessionWith",
  "addAgent",
  "probeAgent",
  "reviewAgentConfig",
  "setApiKey",
  "logIn",
  "logOut",
  "chooseProfile",
  "chooseMode",
  "checkAction",
];

let current: Chat | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("Gatehouse", { log: true });
  const services: Services = {
    state: stateFolder(),
    log: {
      info: (line) => output.info(line),
      trace: (line) => output.logLevel === vscode.LogLevel.Trace && output.trace(line()),
    },
    memory: context.globalState,
    secrets: context.secrets,
  };
  const questions = new Questions();
  const decisions = new DecisionsView(context.extensionUri, services.state);
  const chat = new Chat(context.extensionUri, services, questions);
  current = chat;

  const commands: Record<string, (uri?: vscode.Uri) => unknown> = {
    ...Object.fromEntries(CHAT_COMMANDS.map((name) => [name, () => chat.run(name)])),
    stop: () => chat.stop(),
    showDecisions: () => decisions.show(),
    showLog: () => output.show(),
    showWaiting: () => questions.showAgain(),
    allowReviewed: (uri) => questions.answerReviewed("allow", uri),
    rejectReviewed: (uri) => questions.answerReviewed("reject", uri),
  };
  context.subscriptions.push(
    output,
    serveSnapshots(services.state),
    questions,
    decisions,
    chat,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`gatehouse.${name}`, run)),
  );
}

/** VS Code waits for this, and not for disposables, so the agent's processes end here. */
export async function deactivate(): Promise<void> {
  await current?.conversation?.close();
}
