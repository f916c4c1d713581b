import * as vscode from "vscode";
import type { SessionView } from "../webview/chat/messages";
import { pickText } from "./plain-text";

/** The session's profile in the status bar. */
export class ProfileItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("profile", vscode.StatusBarAlignment.Right, 99);

  constructor() {
    this.item.name = "Gatehouse: Profile";
    this.item.command = "gatehouse.chooseProfile";
  }

  show(session: SessionView | undefined): void {
    const live = session?.live;
    if (!live || live.state === "closed") return this.item.hide();
    this.item.text = `$(shield) ${pickText(live.profile.name)}${live.sandbox.state === "off" ? " (not sandboxed)" : ""}`;
    this.item.tooltip = `Gatehouse: ${session.label} runs under the profile ${live.profile.name}`;
    this.item.accessibilityInformation = { label: this.item.tooltip };
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
