import { basename } from "node:path";
import * as vscode from "vscode";
import type { Change } from "../session/change";
import type { Question } from "../session/question";
import { visible } from "../text/visible";

const SCHEME = "gatehouse-review";

/** Shows a question in a read-only editor: as a diff where that tells all, otherwise as the whole request. */
export class Review implements vscode.Disposable {
  private readonly provider: vscode.Disposable;

  constructor(find: (id: string) => Question | undefined) {
    this.provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent(uri) {
        const question = find(uri.query);
        if (!question) return "This question is closed.";
        const side = uri.path.split("/")[1];
        if (side === "before" || side === "after") return question.changes[0]?.[side];
        return (await import("../session/request-text")).fullText(question);
      },
    });
  }

  async open(question: Question): Promise<void> {
    const uri = (path: string): vscode.Uri => vscode.Uri.from({ scheme: SCHEME, path, query: question.id });
    const change = onlyChange(question);
    if (!change) {
      const document = await vscode.workspace.openTextDocument(uri("/request/Request"));
      // That language wraps long lines, so the end of a command cannot hide off the screen.
      await vscode.languages.setTextDocumentLanguage(document, "gatehouse-request");
      await vscode.window.showTextDocument(document, { preview: false });
      return;
    }
    const name = visible(basename(change.realPath));
    const title = `${name} (proposed${change.whole ? "" : ", part of the file"})`;
    await vscode.commands.executeCommand("vscode.diff", uri(`/before/${name}`), uri(`/after/${name}`), title, {
      preview: false,
    });
  }

  /** Resolves when the question is closed or its review is no longer in sight. */
  async left(question: Question): Promise<void> {
    let listener: vscode.Disposable | undefined;
    const outOfSight = new Promise<void>((resolve) => {
      listener = vscode.window.tabGroups.onDidChangeTabs(() => {
        if (!tabsOf(question).some(({ isActive }) => isActive)) resolve();
      });
    });
    await Promise.race([question.closed, outOfSight]);
    listener?.dispose();
  }

  async close(question: Question): Promise<void> {
    const tabs = tabsOf(question);
    if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
  }

  /** The id of the question that a review editor shows: the one with this resource, or the active one. */
  questionId(uri: vscode.Uri | undefined): string | undefined {
    return idOf(uri ?? resourceOf(vscode.window.tabGroups.activeTabGroup.activeTab));
  }

  dispose(): void {
    this.provider.dispose();
  }
}

function onlyChange({ changes, action, summary }: Question): Change | undefined {
  const [change, another] = changes;
  const tellsAll = !another && action.command === undefined && summary.warnings.length === 0;
  return tellsAll && action.locations.every(({ realPath }) => realPath === change?.realPath) ? change : undefined;
}

function tabsOf(question: Question): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => idOf(resourceOf(tab)) === question.id);
}

function resourceOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff) return tab.input.modified;
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

function idOf(uri: vscode.Uri | undefined): string | undefined {
  return uri?.scheme === SCHEME ? uri.query : undefined;
}
