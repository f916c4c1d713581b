import { existsSync, statSync } from "node:fs";
import type { Agent } from "../agents/catalogue";
import type { Context, Profile } from "../policy/profile";
import { PROTECTED } from "../policy/rule";
import { Refusal } from "../settings/refusal";
import { messageOf, shortPath } from "../text/words";
import { entriesOf, isFolder } from "../workspace/folders";
import type { Launch } from "../workspace/process-tree";
import { type Confinement, canChange } from "../workspace/sandbox/confinement";
import { Sandbox } from "../workspace/sandbox/sandbox";
import { findTool } from "../workspace/sandbox/tool";
import type { SandboxView } from "./entry";
import { explainFailure } from "./sandbox-failure";
import type { Transcript } from "./transcript";

const MAX_LISTED = 12;

interface Drawn {
  context: Context;
  /** Stands for all in the context that the sandbox is drawn from. */
  key: string;
  confinement?: Confinement;
  /** Why there is no sandbox. */
  why?: string;
}

/** Keeps a session's sandbox in step with its profile, and tells the person the truth about it. */
export class Enclosure {
  /** What the profile calls for now. A lent terminal gets it at once, and the agent at its next launch. */
  private wanted: Drawn;
  private running?: Drawn;
  private noted?: Drawn;
  private sandbox?: Sandbox;
  private readonly told = new Set<string>();

  /** Throws a Refusal if the profile requires a sandbox and there is none. */
  constructor(
    private readonly agent: Agent,
    context: Context,
    private readonly transcript: Transcript,
  ) {
    this.wanted = this.draw(context);
  }

  /** The agent runs in another sandbox than the profile calls for. */
  get isStale(): boolean {
    const mounts = (drawn?: Drawn): string => JSON.stringify(drawn?.confinement?.mounts);
    return this.running !== this.wanted && mounts(this.running) !== mounts(this.wanted);
  }

  /** Always of the sandbox that the agent is really in. */
  get view(): SandboxView {
    const { confinement, why } = this.running ?? this.wanted;
    return { state: confinement?.workspace ?? "off", why, stale: this.isStale };
  }

  /** Throws a Refusal, and changes nothing, if the profile requires a sandbox that the agent is not in. */
  change(context: Context): void {
    if (context.profile.sandbox === "required" && !this.running?.confinement) {
      throw new Refusal(
        `The profile "${context.profile.name}" requires a sandbox, and this session has none. ${this.running?.why}`,
      );
    }
    if (keyOf(context) !== this.wanted.key) this.wanted = this.draw(context);
  }

  /** For the agent's model, with the first prompt of each launch. */
  takeNote(): string | undefined {
    const isDue = this.noted !== this.running && this.running?.confinement;
    this.noted = this.running;
    return isDue ? this.sandbox?.note() : undefined;
  }

  launchAgent(): Launch {
    this.running = this.wanted;
    return this.wrap(this.agent.launch);
  }

  wrap(launch: Launch): Launch {
    const { confinement, context } = this.wanted;
    return confinement && this.sandbox ? this.sandbox.wrap(launch, confinement, context) : launch;
  }

  /** Says what the person would not expect of the sandbox that the agent has just started in. */
  announce(): void {
    const { confinement, why, context } = this.wanted;
    if (!confinement && context.profile.sandbox !== "off")
      this.tell(`Not sandboxed: the agent can write wherever you can. ${why}`);
    for (const notice of confinement ? [] : this.agent.unsandboxedNotices) this.tell(notice);
    if (!confinement) return;
    const { secrets, cutShort } = confinement;
    if (this.sandbox?.busIsOpen)
      this.tell(
        `${this.agent.label} needs the keyring, so it can reach the whole desktop session. Install xdg-dbus-proxy to close that.`,
      );
    if (cutShort)
      this.tell("The workspace is too large to search whole, so secret files deep in it may not be hidden.");
    if (secrets.length === 0) return;
    const listed = secrets.slice(0, MAX_LISTED);
    const names = listed.map((path) => shortPath(path, this.agent.launch.cwd)).join(", ");
    const more = secrets.length > listed.length ? `, and ${secrets.length - listed.length} more` : "";
    this.tell(
      `The sandbox hides these secret files: ${names}${more}`,
      listed.map((value) => ({ key: "readable", value })),
      "info",
    );
  }

  /** Looks in a command's output for a failure that the sandbox caused. */
  watch(output: string, cwd = this.agent.launch.cwd): void {
    const { confinement, context } = this.running ?? this.wanted;
    const failure = confinement && explainFailure(output, { confinement, context, cwd, env: this.agent.launch.env });
    if (failure) this.tell(failure.text, failure.grants);
  }

  /** What did not exist could not be made read-only. */
  checkUnguarded(): void {
    for (const path of this.running?.confinement?.unguarded.filter(hasContent) ?? []) {
      this.tell(`${path} was created during this session. It can change what the agent or git may do, so look at it.`);
    }
  }

  async close(): Promise<void> {
    await this.sandbox?.close();
  }

  private tell(
    text: string,
    grants: NonNullable<ReturnType<typeof explainFailure>>["grants"] = [],
    level: "info" | "warning" = "warning",
  ): void {
    if (!this.told.has(text)) this.transcript.addNotice(level, text, [], grants);
    this.told.add(text);
  }

  private draw(context: Context): Drawn {
    const { profile, scope } = context;
    const drawn = { context, key: keyOf(context) };
    if (profile.sandbox === "off") return { ...drawn, why: `The profile "${profile.name}" has it off.` };
    const tool = findTool(scope.workspace.map(({ realPath }) => realPath));
    if (typeof tool === "string") {
      if (profile.sandbox === "required") throw new Refusal(requiredText(profile, tool));
      return { ...drawn, why: tool };
    }
    try {
      this.sandbox ??= new Sandbox(tool, this.agent.launch, this.agent.needs, context);
    } catch (error) {
      throw new Refusal(
        `The sandbox's folders cannot be made: ${messageOf(error)}\nSee that ${scope.state} can be written and has room, or name another folder in GATEHOUSE_HOME.`,
      );
    }
    return { ...drawn, confinement: this.sandbox.draw(context) };
  }
}

function hasContent(path: string): boolean {
  return isFolder(path) ? entriesOf(path).length > 0 : existsSync(path) && statSync(path).size > 0;
}

function requiredText({ name }: Profile, why: string): string {
  return `The profile "${name}" requires a sandbox. ${why}\nTo run without one, set gatehouse.profiles.${name}.sandbox to "auto".`;
}

function keyOf({ profile, scope }: Context): string {
  const protections = profile.rules.filter(({ origin }) => origin === PROTECTED);
  return JSON.stringify([
    profile.sandbox === "off",
    canChange(profile),
    profile.paths,
    profile.keyAgents,
    protections,
    scope,
  ]);
}
