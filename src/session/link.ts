import { Connection, type Hello, type Listener, LoginRequired, type StopReason } from "../acp/connection";
import { type Control, valueOf } from "../acp/controls";
import type { Prompt } from "../acp/prompt";
import { admit, admitStanding, conditionOf, type Standing, standingOf } from "../agents/admission";
import type { Agent } from "../agents/catalogue";
import { noteVersion, probeStatus } from "../agents/probe-store";
import { isRestrictive, lends, type Profile } from "../policy/profile";
import { Refusal } from "../settings/refusal";
import { messageOf } from "../text/words";
import type { Enclosure } from "./enclosure";
import type { Host, Login } from "./host";
import type { Plan } from "./plan";

export class CannotResume extends Error {}

/** The way to an agent that is admitted, logged in and in a mode in which it asks. A login may replace its process. */
export class Link {
  connection: Connection;
  hello?: Hello;
  standing?: Standing;
  private readonly agent: Agent;
  private closed = false;
  /** How many prompts the agent has been sent. */
  prompts = 0;
  private cancels = 0;
  /** The process that is logging in. */
  private outside?: Connection;

  constructor(
    private readonly plan: Plan,
    private readonly host: Host,
    private readonly listener: Listener,
    private readonly profile: () => Profile,
    private readonly enclosure: Enclosure,
  ) {
    this.agent = plan.agent;
    this.connection = new Connection(plan.agent, enclosure.launchAgent(), listener, host.log);
  }

  async open(): Promise<void> {
    await this.greet();
    try {
      await this.openSession();
    } catch (error) {
      if (!(error instanceof LoginRequired && (await this.logIn()))) throw error;
    }
  }

  /** Lets the person log in, and makes sure of a session afterwards. False if they did not. */
  async logIn(): Promise<boolean> {
    const { agent, host, hello } = this;
    const method = hello?.logins.length ? await host.person?.chooseLogin(agent.label, hello.logins) : undefined;
    if (!method || this.closed) return false;
    const sandboxed = this.enclosure.view.state !== "off";
    if (method.terminal || sandboxed) {
      await (method.terminal ? this.logInAtTerminal(method.name, method.terminal) : this.logInOutside(method.id));
      // An agent reads its credentials when it starts.
      await this.replace();
    } else await this.connection.authenticate(method.id);
    if (this.connection.sessionId !== undefined) return true;
    await this.openSession().catch(async (error: unknown) => {
      // Some logins last only as long as the process.
      if (!(error instanceof LoginRequired) || method.terminal || !sandboxed) throw error;
      await this.connection.authenticate(method.id);
      await this.openSession();
    });
    return true;
  }

  /** Starts the agent again, in the sandbox that the profile now calls for, and goes on with its session. */
  async relaunch(): Promise<void> {
    const { sessionId, controls } = this.connection;
    await this.replace();
    if (sessionId !== undefined && this.hasHistory) await this.connection.resume(sessionId);
    else await this.connection.newSession();
    // An agent that does not tell its modes again has them still.
    if (this.connection.controls.modes.length === 0)
      this.connection.controls = { ...controls, mode: undefined, options: [] };
    await this.makeAsk(this.modes.find(({ id }) => id === controls.mode)?.id);
  }

  get hasHistory(): boolean {
    return this.prompts > 0 || this.plan.resume !== undefined;
  }

  /** Whether a relaunch would lose nothing. */
  get canRelaunch(): boolean {
    return !this.hasHistory || this.hello?.resumes === true;
  }

  /** `note` is ours, and follows the person's words. */
  prompt(prompt: Prompt, note?: string): Promise<StopReason> {
    const notes = [this.hasHistory ? undefined : this.agent.instructions, this.enclosure.takeNote(), note].filter(
      (part): part is string => Boolean(part),
    );
    const reply = this.connection.prompt(prompt, notes);
    this.prompts++;
    return reply.catch(async (error: unknown) => {
      // Some agents find that they lack a login only when they call their model.
      const [turn, again] = [this.cancels, error instanceof LoginRequired && (await this.logIn())];
      if (!again || turn !== this.cancels) throw error;
      return this.connection.prompt(prompt, notes);
    });
  }

  cancel(): void {
    this.cancels++;
    this.connection.cancel();
  }

  /** Throws a Refusal if the agent, as it runs now, could not have started under the profile. */
  admit(profile: Profile): void {
    if (this.plan.probing) return;
    admit(this.agent, profile);
    if (this.standing) admitStanding(this.agent, profile, this.standing, this.plan.takesUnverified);
  }

  /** Reads the probes afresh. Throws a Refusal if the agent may not go on. */
  judgeStanding(): void {
    const { agent, host } = this;
    const version = this.hello?.version ?? null;
    this.standing = standingOf(agent, version, probeStatus(host.state, agent.name, agent.fingerprint, version));
    this.admit(this.profile());
  }

  /** The modes that can be picked under the profile. */
  get modes(): { id: string; name: string }[] {
    const { modes } = conditionOf(this.agent);
    const free = modes.length === 0 || !isRestrictive(this.profile());
    return this.connection.controls.modes.filter(({ id }) => free || modes.includes(id));
  }

  /** The config options that can be picked under the profile. */
  get options(): Control[] {
    const { options } = conditionOf(this.agent);
    const guards = ({ id, category }: Control): boolean =>
      isRestrictive(this.profile()) && (Object.hasOwn(options, id) || category === "permissions");
    return this.connection.controls.options.filter((control) => control.category !== "mode" && !guards(control));
  }

  /** The mode or option with which the agent would not ask now, if any. */
  lapse(): string | undefined {
    const { controls } = this.connection;
    const { mode } = controls;
    const wanted = conditionOf(this.agent);
    if (wanted.modes.length > 0 && !wanted.modes.includes(mode ?? "")) return `the mode "${mode}"`;
    const id = Object.keys(wanted.options).find((option) => valueOf(controls, option) !== wanted.options[option]);
    return id && `${id} "${valueOf(controls, id)}"`;
  }

  /** Sets a mode, by default the present one if it asks, and the options with which the agent asks. */
  async makeAsk(mode?: string): Promise<void> {
    const { connection, agent } = this;
    const { modes, options } = conditionOf(agent);
    const offered = connection.controls.modes.map(({ id }) => id);
    const asking = [connection.controls.mode ?? "", ...modes].find((id) => modes.includes(id) && offered.includes(id));
    const target = mode ?? asking ?? modes[0];
    const refuse = (what: string, why: string): never => {
      throw new Refusal(`${agent.label} did not take ${what} that gatehouse.agents.${agent.name} calls for. ${why}`);
    };
    if (target !== undefined && target !== connection.controls.mode) {
      if (!offered.includes(target)) refuse(`the mode "${target}"`, `It offers: ${offered.join(", ") || "no modes"}.`);
      await connection.setMode(target).catch((error: unknown) => refuse(`the mode "${target}"`, messageOf(error)));
    }
    for (const [id, value] of Object.entries(options)) {
      if (valueOf(connection.controls, id) === value) continue;
      await connection
        .setOption(id, value)
        .catch((error: unknown) => refuse(`the option ${id} "${value}"`, messageOf(error)));
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([this.connection.close(), this.outside?.close()]);
  }

  private async logInAtTerminal(name: string, { command, args, env }: NonNullable<Login["terminal"]>): Promise<void> {
    const { label, launch, baseArgs } = this.agent;
    const login = {
      command: command ?? launch.command,
      args: command ? args : [...baseArgs, ...args],
      cwd: launch.cwd,
      env: { ...launch.env, ...env },
    };
    if (!(await this.host.person?.runInTerminal(`${label}: ${name}`, login)))
      throw new Error(`The login to ${label} did not succeed.`);
  }

  /** A login opens a browser and writes the agent's settings, so it gets a process outside the sandbox, with no session. */
  private async logInOutside(method: string): Promise<void> {
    const outside = new Connection(this.agent, this.agent.launch, { ...this.listener, closed() {} }, this.host.log);
    this.outside = outside;
    try {
      await outside.initialize({ read: false, write: false, terminal: false, terminalLogin: true });
      await outside.authenticate(method);
    } finally {
      await outside.close();
    }
  }

  private async replace(): Promise<void> {
    await this.connection.close();
    if (this.closed) throw new Error("The session is closed.");
    this.connection = new Connection(this.agent, this.enclosure.launchAgent(), this.listener, this.host.log);
    await this.greet();
  }

  private async greet(): Promise<void> {
    const { agent, host } = this;
    const profile = this.profile();
    const [read, write, terminal] = [lends(profile, "read"), lends(profile, "write"), lends(profile, "terminal")];
    this.hello = await this.connection.initialize({
      read,
      write,
      terminal,
      terminalLogin: host.person !== undefined,
      elicits: host.person?.elicits,
    });
    const { version } = this.hello;
    noteVersion(host.state, agent.name, version);
    this.judgeStanding();
  }

  private async openSession(): Promise<void> {
    const { resume } = this.plan;
    if (!resume) await this.connection.newSession();
    else if (!this.hello?.resumes) throw new CannotResume(`${this.agent.label} cannot resume a session.`);
    else {
      await this.connection.resume(resume.sessionId, resume.replay).catch((error: unknown) => {
        throw error instanceof LoginRequired
          ? error
          : new CannotResume(`The session could not be resumed. ${messageOf(error)}`);
      });
    }
    const offered = this.connection.controls.modes.map(({ id }) => id);
    await this.makeAsk(this.agent.mode ?? conditionOf(this.agent).modes.find((mode) => offered.includes(mode)));
  }
}
