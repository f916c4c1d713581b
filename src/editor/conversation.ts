import * as vscode from "vscode";
import { nameCeiling } from "../policy/ceiling";
import type { Override } from "../policy/profile";
import type { Rule } from "../policy/rule";
import type { Host } from "../session/host";
import { Session } from "../session/session";
import { planSession, type Setup } from "../session/setup";
import { messageOf } from "../text/words";
import type { SessionView } from "../webview/chat/messages";
import { readSetup } from "./setup";

/** What the person has chosen for one session. */
export interface Choices extends Pick<Setup, "accepts" | "keys" | "unverified"> {
  profile?: string;
  override: Override;
  rules: readonly Rule[];
}

/** A session in the editor, which follows the settings and the workspace's folders while it runs. */
export class Conversation {
  readonly session: Session;
  private readonly listeners: vscode.Disposable[];
  /** Every restriction seen so far. An agent can edit a workspace's settings, so removing one loosens nothing. */
  private readonly restrictions = new Map<string, Override>();

  constructor(
    agent: string,
    public choices: Choices,
    host: Host,
  ) {
    this.session = new Session(planSession(agent, this.setup(choices), host.state), host);
    this.listeners = [
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow()),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("gatehouse") && this.follow()),
    ];
  }

  view(): SessionView {
    const { agent, state, profile, link } = this.session;
    const { name, description, policy, ceiling, paths } = profile;
    return {
      agent: agent.label,
      workspace: agent.launch.cwd,
      sandbox: this.session.enclosure.view,
      snapshot: this.session.witness.progress,
      mark: link.standing === "unverified" || link.standing === "newer" ? link.standing : undefined,
      state,
      profile: {
        name,
        description,
        policy,
        ceiling: nameCeiling(ceiling),
        paths: paths.map((globs) => globs.join(", ")),
      },
    };
  }

  /** Applies the settings as they are now, with these choices. Throws a Refusal, and changes nothing, if they cannot be. */
  choose(changes: Partial<Choices> = {}): void {
    const choices = { ...this.choices, ...changes };
    this.session.reconfigure(this.setup(choices));
    this.choices = choices;
  }

  close(): Promise<void> {
    for (const listener of this.listeners) listener.dispose();
    return this.session.close();
  }

  private follow(): void {
    if (this.session.state === "closed") return;
    try {
      this.choose();
    } catch (error) {
      this.session.transcript.addNotice("warning", `${messageOf(error)}\nThis session keeps its earlier settings.`);
    }
  }

  private setup({ override, rules, ...rest }: Choices): Setup {
    const setup = readSetup();
    for (const restriction of setup.overrides) this.restrictions.set(JSON.stringify(restriction), restriction);
    return { ...setup, ...rest, sessionRules: rules, overrides: [...this.restrictions.values(), override] };
  }
}
