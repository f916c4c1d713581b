import * as vscode from "vscode";
import { nameCeiling } from "../policy/ceiling";
import type { Override } from "../policy/profile";
import type { Rule } from "../policy/rule";
import type { Saved } from "../session/archive";
import type { Entry } from "../session/entry";
import type { Host } from "../session/host";
import { planSession } from "../session/plan";
import { Session } from "../session/session";
import { type Setup } from "../session/setup";
import { messageOf } from "../text/words";
import type { LiveView } from "../webview/chat/messages";
import { readSetup } from "./setup";

/** What the person has chosen for one session. */
export interface Choices
  extends Pick<Setup, "profile" | "accepts" | "keys" | "unverified" | "resume" | "workspaceServers"> {
  override: Override;
  rules: readonly Rule[];
}

interface Owner {
  readonly saved: Saved;
  change(changes: Partial<Saved>): void;
}

/** A session whose agent runs. It follows the settings and the workspace's folders. */
export class LiveSession {
  readonly session: Session;
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly owner: Owner,
    public choices: Choices,
    host: Host,
    entries: Entry[],
  ) {
    this.session = new Session(planSession(owner.saved.agent, this.setup(choices), host.state), host, {
      id: owner.saved.id,
      entries,
    });
    this.keep();
    this.listeners = [
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow()),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("gatehouse") && this.follow()),
    ];
  }

  view(): LiveView {
    const { state, profile, link, enclosure, witness, stream, waiting } = this.session;
    const { name, description, policy, ceiling, paths } = profile;
    const { mode, modes } = link.connection.controls;
    const model = link.options.find(({ category }) => category === "model");
    return {
      state,
      waiting,
      sandbox: enclosure.view,
      snapshot: witness.progress,
      mark: link.standing === "unverified" || link.standing === "newer" ? link.standing : undefined,
      profile: {
        name,
        description,
        policy,
        ceiling: nameCeiling(ceiling),
        paths: paths.map((globs) => globs.join(", ")),
      },
      mode: link.modes.length > 1 ? modes.find(({ id }) => id === mode)?.name : undefined,
      model: model && (model.values.find(({ id }) => id === model.current)?.name ?? model.current),
      hasOptions: link.options.some((option) => option !== model),
      takesImages: link.hello?.capabilities.promptCapabilities?.image ?? !link.hello,
      report: stream.report,
    };
  }

  /** Applies the settings as they are now, with these choices. Throws a Refusal, and changes nothing, if they cannot be. */
  choose(changes: Partial<Choices> = {}): void {
    const choices = { ...this.choices, ...changes };
    this.session.reconfigure(this.setup(choices));
    this.choices = choices;
    this.keep();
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

  /** A session that is taken up again must be no looser than it was. */
  private keep(): void {
    this.owner.change({
      profile: this.session.profile.name,
      override: this.choices.override,
      unverified: this.choices.unverified,
    });
  }

  /** An agent can edit a workspace's settings, so a restriction that is removed there goes on binding the session. */
  private setup({ override, rules, ...rest }: Choices): Setup {
    const setup = readSetup();
    const seen = new Map(
      [...this.owner.saved.restrictions, ...setup.overrides].map((restriction) => [
        JSON.stringify(restriction),
        restriction,
      ]),
    );
    this.owner.saved.restrictions = [...seen.values()];
    return { ...setup, ...rest, sessionRules: rules, overrides: [...seen.values(), override] };
  }
}
