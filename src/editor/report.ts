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
