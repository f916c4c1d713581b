import * as vscode from "vscode";
import { nameCeiling } from "../policy/ceiling";
import type { Override } from "../policy/profile";
import type { Host } from "../session/host";
import { Session } from "../session/session";
import { planSession, type Setup } from "../session/setup";
import { messageOf } from "../text/words";
import type { SessionView } from "../webview/chat/messages";
import { readSetup } from "./setup";

export { chooseAgent } from "./choose-agent";
export { readSetup };

/** A session in the editor, which follows the settings and the workspace's folders while it runs. */
export class Conversation {
  readonly session: Session;
  private readonly listeners: vscode.Disposable[];
  /** Every restriction seen so far. An agent can edit a workspace's settings, so removing one loosens nothing. */
  private readonly restrictions = new Map<string, Override>();

  constructor(agent: string, setup: Setup, host: Host) {
    this.session = new Session(planSession(agent, this.withRestrictions(setup), host.state), host);
    this.listeners = [
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow()),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("gatehouse") && this.follow()),
    ];
  }

  view(): SessionView {
    const { agent, state, profile } = this.session;
    const { name, policy, ceiling, paths } = profile;
    return {
      agent: agent.label,
      workspace: agent.launch.cwd,
      state,
      profile: { name, policy, ceiling: nameCeiling(ceiling), paths: paths.map((globs) => globs.join(", ")) },
    };
  }

  close(): Promise<void> {
    for (const listener of this.listeners) listener.dispose();
    return this.session.close();
  }

  private follow(): void {
    if (this.session.state === "closed") return;
    try {
      this.session.reconfigure(this.withRestrictions(readSetup()));
    } catch (error) {
      this.session.transcript.addNotice("warning", `${messageOf(error)}\nThis session keeps its earlier settings.`);
    }
  }

  private withRestrictions(setup: Setup): Setup {
    for (const override of setup.overrides) this.restrictions.set(JSON.stringify(override), override);
    return { ...setup, overrides: [...this.restrictions.values()] };
  }
}
