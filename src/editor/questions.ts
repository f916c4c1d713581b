import * as vscode from "vscode";
import type { Question } from "../session/question";
import { count } from "../text/words";
import type { Choice } from "../webview/chat/messages";
import { pickText } from "./plain-text";
import { Review } from "./review";
import { Typing } from "./typing";

/** The window's open questions. They take turns in one modal, and can be answered from a card or a review too. */
export class Questions implements vscode.Disposable {
  readonly typing = new Typing();
  private readonly open = new Map<string, Question>();
  private readonly onAlways = new WeakMap<Question, () => Promise<void>>();
  private readonly unshown = new Set<Question>();
  private readonly review = new Review((id) => this.open.get(id));
  private readonly status = vscode.window.createStatusBarItem("waiting", vscode.StatusBarAlignment.Right, 100);
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private showing = false;

  constructor() {
    this.status.name = "Gatehouse: Waiting";
    this.status.command = "gatehouse.showWaiting";
    this.status.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  }

  get waiting(): number {
    return this.open.size;
  }

  /** `onAlways` offers the rules that would spare the question. */
  add(question: Question, onAlways: () => Promise<void>): void {
    this.onAlways.set(question, onAlways);
    this.open.set(question.id, question);
    this.unshown.add(question);
    this.announce();
    void this.showModals();
    void question.closed.then(() => {
      this.open.delete(question.id);
      this.unshown.delete(question);
      this.announce();
      return this.review.close(question);
    });
  }

  /** Brings back the modals that were put off. */
  showAgain(): void {
    this.typing.forget();
    for (const question of this.open.values()) this.unshown.add(question);
    void this.showModals();
  }

  answerReviewed(choice: Choice, uri: vscode.Uri | undefined): Promise<void> {
    return this.answer(this.review.questionId(uri) ?? "", choice);
  }

  async answer(id: string, choice: Choice, optionId?: string): Promise<void> {
    const question = this.open.get(id);
    if (question && (await this.apply(question, choice, optionId))) return;
    void vscode.window.showInformationMessage("That request is no longer waiting, so your answer changed nothing.");
  }

  dispose(): void {
    for (const owned of [this.typing, this.review, this.status, this.changed]) owned.dispose();
  }

  /** False if the question had closed. */
  private async apply(question: Question, choice: Choice, optionId?: string): Promise<boolean> {
    switch (choice) {
      case "review":
        this.unshown.delete(question);
        await this.review.open(question);
        return true;
      case "always":
        await this.onAlways.get(question)?.();
        return true;
      case "reject":
        return question.reject();
      case "allow": {
        if (optionId !== undefined || question.approvals.length <= 1) return question.allow(optionId);
        const items = question.approvals.map(({ name, optionId: id }) => ({ label: pickText(name), id }));
        const picked = await vscode.window.showQuickPick(items, {
          title: "The agent offers several ways to allow this",
        });
        return picked ? question.allow(picked.id) : true;
      }
    }
  }

  private async showModals(): Promise<void> {
    if (this.showing) return;
    this.showing = true;
    try {
      const { showModal } = await import("./modal");
      for (const question of this.unshown) {
        const choice = await showModal(question, this.typing, () => this.open.size - 1);
        this.unshown.delete(question);
        if (choice) await this.answer(question.id, choice);
        // "Later" puts off the whole queue. Nothing else can be clicked, not even Stop, while modals follow one another.
        else if (choice === null) this.unshown.clear();
        // The next modal would cover the review, and keep it from being scrolled or answered.
        if (choice === "review") await this.review.left(question);
      }
    } finally {
      this.showing = false;
    }
  }

  private announce(): void {
    const { waiting } = this;
    this.status.text = `$(shield) ${waiting} waiting`;
    this.status.tooltip = `Gatehouse: ${count(waiting, "request")} waiting for your answer`;
    this.status.accessibilityInformation = { label: this.status.tooltip };
    if (waiting > 0) this.status.show();
    else this.status.hide();
    this.changed.fire();
  }
}
