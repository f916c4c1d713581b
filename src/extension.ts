import * as vscode from "vscode";
import { fromMenu } from "./editor/attachments";
import { Chat } from "./editor/chat";
import type { CommandName } from "./editor/commands";
import { DecisionsView } from "./editor/decisions-view";
import { Questions } from "./editor/questions";
import { reporting } from "./editor/report";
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
  "tryDemo",
  "renameSession",
  "deleteSession",
  "copySession",
  "exportSession",
  "openAgentSession",
  "chooseModel",
  "chooseOption",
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
    workspaceMemory: context.workspaceState,
    secrets: context.secrets,
  };
  const questions = new Questions();

  const chat = new Chat(context.extensionUri, services, questions);
  const decisions = new DecisionsView(context.extensionUri, services.state, chat);
  current = chat;

  const commands: Record<string, (argument: never, more: never) => unknown> = {
    ...Object.fromEntries(CHAT_COMMANDS.map((name) => [name, () => chat.run(name)])),
    stop: () => chat.stop(),
    addToChat: (uri?: vscode.Uri, selected?: unknown) =>
      reporting(async () => chat.attach(await fromMenu(uri, selected))),
    showDecisions: (id?: unknown) => decisions.show(typeof id === "string" ? { id } : undefined),
    showDecisionsForFile: (uri?: vscode.Uri) => reporting(() => decisions.showForFile(uri)),
    exportDecisions: () => reporting(() => decisions.export()),
    clearDecisions: () => reporting(() => decisions.clear()),
    showLog: () => output.show(),
    showWaiting: () => questions.showAgain(),
    allowReviewed: (uri?: vscode.Uri) => questions.answerReviewed("allow", uri),
    rejectReviewed: (uri?: vscode.Uri) => questions.answerReviewed("reject", uri),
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
  await current?.conversations.close();
}
