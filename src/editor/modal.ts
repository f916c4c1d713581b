import * as vscode from "vscode";
import type { Question } from "../session/question";
import { briefText } from "../session/request-text";
import { visible } from "../text/visible";
import type { Choice } from "../webview/chat/messages";
import type { Typing } from "./typing";

/** The first has the focus, so a stray Space or Enter opens the review, which decides nothing. */
const BUTTONS: (vscode.MessageItem & { choice?: Choice })[] = [
  { title: "Review…", choice: "review" },
  { title: "Allow Once", choice: "allow" },
  { title: "Always Allow…", choice: "always" },
  { title: "Reject", choice: "reject" },
  { title: "Later", isCloseAffordance: true },
];

const RECENT_TYPING_MS = 15_000;
const READING_MS = 1500;

/** Shows the question once the person is not typing. Resolves to null for "Later", and to undefined if it closed unseen. */
export async function showModal(
  question: Question,
  typing: Typing,
  othersWaiting: () => number,
): Promise<Choice | null | undefined> {
  let note = "";
  const buttons = BUTTONS.filter(({ choice }) => choice !== "always" || question.suggestions.length > 0);
  for (;;) {
    await typing.pause();
    if (!question.open) return undefined;
    const wasTyping = typing.idleMs < RECENT_TYPING_MS;
    const shownAt = performance.now();
    const more = othersWaiting() > 0 ? `\n\n${othersWaiting()} more waiting.` : "";
    const options = { modal: true, detail: `${note}${briefText(question.summary)}${more}` };
    const picked = await vscode.window.showWarningMessage(visible(question.summary.headline), options, ...buttons);
    const decides = picked?.choice !== undefined && picked.choice !== "review";
    // Tab or an arrow key, then Space or Enter, reaches the other buttons too.
    if (!decides || !wasTyping || performance.now() - shownAt > READING_MS) return picked?.choice ?? null;
    note = "That answer came while you were typing, so it was not taken.\n\n";
    typing.note();
  }
}
