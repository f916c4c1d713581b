import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import type { Context } from "../../policy/profile";
import { entriesOf } from "../folders";
import { workspaceKey } from "../hash";
import { isRunning, type Launch } from "../process-tree";
import { isLink, realPath } from "../real-path";
import { type Confinement, confine, type Needs } from "./confinement";
import { cacheVariables, socketPath, withoutHostVariables } from "./host-places";
import { findProgram, nests, type Tool } from "./tool";

const LINUX = process.platform === "linux";

/** One session's sandbox: its private folders, and the way into it for the agent and for lent terminals. */
export class Sandbox {
  /** The agent can reach the whole session bus, and through it the desktop. */
  readonly busIsOpen: boolean = false;
  private readonly home: string;
  private readonly temp: string;
  private readonly cache: string;
  private readonly busVariables: NodeJS.ProcessEnv = {};
  private readonly busProxy?: ChildProcess;

  constructor(
    private readonly tool: Tool,
    private readonly agent: Launch,
    private readonly needs: Needs,
    { scope }: Context,
  ) {
    this.home = realPath(agent.env.HOME ?? homedir()) ?? homedir();
    const root = join(scope.state, "sandbox");
    this.cache = join(root, `cache-${workspaceKey(agent.cwd)}`);
    mkdirSync(this.cache, { recursive: true, mode: 0o700 });
    this.temp = mkdtempSync(join(root, `temp-${process.pid}-`));
    void removeOrphans(root);
    for (const path of needs.state)
      if (!existsSync(path) && !path.endsWith(".json")) mkdirSync(path, { recursive: true });
    this.shareCargoConfig();

    const bus = LINUX && needs.keyring ? agent.env.DBUS_SESSION_BUS_ADDRESS : undefined;
    if (!bus) return;
    const proxy = findProgram(
      "xdg-dbus-proxy",
      scope.workspace.map((folder) => folder.realPath),
    );
    this.busIsOpen = !proxy;
    this.busVariables = { DBUS_SESSION_BUS_ADDRESS: proxy ? "unix:path=/tmp/bus" : bus };
    if (!proxy) return;
    // It passes the keyring's messages alone, and ends when our end of its descriptor closes.
    const args = ["--fd=3", bus, "bus", "--filter", "--talk=org.freedesktop.secrets"];
    this.busProxy = spawn(proxy, args, { cwd: this.temp, stdio: ["ignore", "ignore", "ignore", "pipe"] }).on(
      "error",
      () => undefined,
    );
  }

  draw(context: Context): Confinement {
    const shown = [
      ...(this.busIsOpen ? [socketPath(this.busVariables.DBUS_SESSION_BUS_ADDRESS)] : []),
      ...(context.profile.keyAgents.includes("gpg") ? [this.gpgSocket()] : []),
      // Name lookup may go through a file in a hidden place.
      "/etc/resolv.conf",
    ].filter((path) => path !== undefined);
    const ground = { home: this.home, sharedTemp: realPath("/tmp") ?? "/tmp", own: [this.temp, this.cache], shown };
    const confinement = confine(context, this.needs, this.agent, ground);
    // An empty hooks folder is what `git init` makes, and only what exists can be made read-only.
    const hooks = confinement.unguarded.filter(
      (path) => confinement.gitGuarded.includes(path) && path.endsWith(`${sep}hooks`) && !isLink(path),
    );
    if (!LINUX || hooks.length === 0) return confinement;
    for (const path of hooks) mkdirSync(path);
    return confine(context, this.needs, this.agent, ground);
  }

  wrap({ command, args, cwd, env, shell }: Launch, { mounts }: Confinement, { profile }: Context): Launch {
    const words = shell ? [shell === true ? "/bin/sh" : shell, "-c", command] : [command, ...args];
    const variables = {
      ...withoutHostVariables(env),
      ...cacheVariables(this.cache, this.home, env),
      ...this.busVariables,
      ...this.needs.env,
      SSH_AUTH_SOCK:
        profile.keyAgents.includes("ssh") && env.SSH_AUTH_SOCK ? (realPath(env.SSH_AUTH_SOCK) ?? undefined) : undefined,
      TMPDIR: LINUX ? "/tmp" : this.temp,
    };
    // The tool itself runs outside the sandbox, so nothing that the agent chose may steer its loader.
    const loader = Object.entries(variables).filter(([name]) => /^(LD_|DYLD_|GCONV_PATH$|GLIBC_TUNABLES$)/.test(name));
    const inner =
      loader.length > 0 ? ["/usr/bin/env", ...loader.map(([name, value]) => `${name}=${value}`), ...words] : words;
    const present = mounts.filter(({ path, access }) => access !== "hide" || existsSync(path));
    return {
      command: this.tool.command,
      args: [...this.tool.arguments(present, this.temp, cwd), ...inner],
      cwd,
      env: { ...variables, ...Object.fromEntries(loader.map(([name]) => [name, undefined])) },
    };
  }

  /** What the agent's model must be told of this sandbox, if anything. */
  note(): string | undefined {
    return this.needs.withoutNesting && !nests(this.tool) ? this.needs.withoutNesting : undefined;
  }

  async close(): Promise<void> {
    this.busProxy?.kill();
    await remove(this.temp);
  }

  /** The agent has to run outside, where the keys are. */
  private gpgSocket(): string | undefined {
    const gpgconf = (...args: string[]): string | undefined =>
      spawnSync("gpgconf", args, {
        env: this.agent.env,
        encoding: "utf8",
        stdio: ["ignore", "pipe", "ignore"],
      }).stdout?.trim();
    gpgconf("--launch", "all");
    return gpgconf("--list-dirs", "socketdir");
  }

  /** Cargo keeps its settings, such as a mirror, in the same folder as its cache. */
  private shareCargoConfig(): void {
    const config = join(this.agent.env.CARGO_HOME ?? join(this.home, ".cargo"), "config.toml");
    const own = cacheVariables(this.cache, this.home, {}).CARGO_HOME as string;
    if (!existsSync(config) || existsSync(own) || isLink(own)) return;
    mkdirSync(own);
    symlinkSync(config, join(own, "config.toml"));
  }
}

/** The temp folders of sessions whose process was killed. */
async function removeOrphans(root: string): Promise<void> {
  for (const { name } of entriesOf(root)) {
    const pid = Number(/^temp-(\d+)-/.exec(name)?.[1]);
    if (pid && !isRunning(pid)) await remove(join(root, name));
  }
}

/** What cannot be removed now is tried again as an orphan. */
async function remove(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 2 }).catch(() => undefined);
}
