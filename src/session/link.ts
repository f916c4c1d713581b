import { Connection, type Hello, type Listener, LoginRequired } from "../acp/connection";
import { admit, admitStanding, conditionOf, type Standing, standingOf } from "../agents/admission";
import type { Agent } from "../agents/catalogue";
import { noteVersion, probeStatus } from "../agents/probe-store";
import { isRestrictive, lends, type Profile } from "../policy/profile";
import { Refusal } from "../settings/refusal";
import { messageOf } from "../text/words";
import type { Host } from "./host";
import type { Plan } from "./setup";

/** The way to an agent that is admitted, logged in and in a mode in which it asks. A login may replace its process. */
export class Link {
  connection: Connection;
  hello?: Hello;
  standing?: Standing;
  private readonly agent: Agent;
  private closed = false;

  constructor(
    private readonly plan: Plan,
    private readonly host: Host,
    private readonly listener: Listener,
    private readonly profile: () => Profile,
  ) {
    this.agent = plan.agent;
    this.connection = new Connection(plan.agent, listener, host.log);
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
    if (!method.terminal) {
      await this.connection.authenticate(method.id);
      if (this.connection.sessionId === undefined) await this.openSession();
      return true;
    }
    const { command = agent.launch.command, args, env } = method.terminal;
    const launch = {
      command,
      args: method.terminal.command ? args : [...agent.baseArgs, ...args],
      cwd: agent.launch.cwd,
      env: { ...agent.launch.env, ...env },
    };
    if (!(await host.person?.runInTerminal(`${agent.label}: ${method.name}`, launch)))
      throw new Error(`The login to ${agent.label} did not succeed.`);
    // An agent reads its credentials when it starts.
    await this.connection.close();
    if (this.closed) return false;
    this.connection = new Connection(agent, this.listener, host.log);
    await this.greet();
    await this.openSession();
    return true;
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

  /** The mode or option with which the agent would not ask now, if any. */
  lapse(): string | undefined {
    const { mode, options } = this.connection.controls;
    const wanted = conditionOf(this.agent);
    if (wanted.modes.length > 0 && !wanted.modes.includes(mode ?? "")) return `the mode "${mode}"`;
    const id = Object.keys(wanted.options).find((option) => options[option] !== wanted.options[option]);
    return id && `${id} "${options[id]}"`;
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
      if (connection.controls.options[id] === value) continue;
      await connection
        .setOption(id, value)
        .catch((error: unknown) => refuse(`the option ${id} "${value}"`, messageOf(error)));
    }
  }

  close(): Promise<void> {
    this.closed = true;
    return this.connection.close();
  }

  private async greet(): Promise<void> {
    const { agent, host } = this;
    const profile = this.profile();
    const [read, write, terminal] = [lends(profile, "read"), lends(profile, "write"), lends(profile, "terminal")];
    this.hello = await this.connection.initialize({ read, write, terminal, terminalLogin: host.person !== undefined });
    const { version } = this.hello;
    noteVersion(host.state, agent.name, version);
    this.judgeStanding();
  }

  private async openSession(): Promise<void> {
    await this.connection.newSession();
    const offered = this.connection.controls.modes.map(({ id }) => id);
    await this.makeAsk(this.agent.mode ?? conditionOf(this.agent).modes.find((mode) => offered.includes(mode)));
  }
}
