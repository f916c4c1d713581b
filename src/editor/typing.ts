import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const PAUSE_MS = 1200;

/** Knows when the person last pressed a key in an editor or in the chat. VS Code does not tell of the terminal. */
export class Typing implements vscode.Disposable {
  private last = -Infinity;
  private readonly listener = vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
    if (kind === vscode.TextEditorSelectionChangeKind.Keyboard) this.note();
  });

  note(): void {
    this.last = performance.now();
  }

  /** The person has turned to the agent, and expects its question. */
  forget(): void {
    this.last = -Infinity;
  }

  get idleMs(): number {
    return performance.now() - this.last;
  }

  async pause(): Promise<void> {
    while (this.idleMs < PAUSE_MS) await sleep(Math.min(PAUSE_MS - this.idleMs, 100));
  }

  dispose(): void {
    this.listener.dispose();
  }
}
