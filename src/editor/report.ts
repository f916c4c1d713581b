import * as vscode from "vscode";
import { messageOf } from "../text/words";
import { notificationText } from "./plain-text";

/** Runs something that the person started, and tells them if it fails. */
export async function reporting(act: () => unknown): Promise<void> {
  try {
    await act();
  } catch (error) {
    void vscode.window.showErrorMessage(notificationText(messageOf(error).replaceAll("\n", " ")));
  }
}

/** Shows progress with a Cancel button. Resolves to undefined if it is cancelled. */
export async function withProgress<T>(
  title: string,
  work: (progress: { signal: AbortSignal; report: (step: string) => void }) => Promise<T>,
): Promise<T | undefined> {
  const options = { title: notificationText(title), location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancellation = new AbortController();
    token.onCancellationRequested(() => cancellation.abort());
    try {
      return await work({
        signal: cancellation.signal,
        report: (step) => progress.report({ message: notificationText(step) }),
      });
    } catch (error) {
      if (cancellation.signal.aborted) return undefined;
      throw error;
    }
  });
}
