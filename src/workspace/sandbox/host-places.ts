import { existsSync, readdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";

const list = (text: string): string[] => text.split(/\s+/);

const CREDENTIALS =
  list(`.ssh .gnupg .aws .azure .config/gcloud .kube .oci .config/doctl .config/gh .config/glab-cli .netrc
  .git-credentials .config/git/credentials .cache/git/credential .pypirc .cargo/credentials .cargo/credentials.toml
  .terraform.d/credentials.tfrc.json .vault-token .password-store .local/share/keyrings .1password
  .mozilla .config/google-chrome .config/chromium`);

/** Through each of these, a process could have a container daemon, the desktop or the editor act for it. */
const HOME_SOCKETS = list(
  ".docker .colima .lima .orbstack .rd .Xauthority .local/share/code-server/code-server-ipc.sock",
);
const SYSTEM_SOCKETS =
  list(`/run/user /run/dbus /run/docker /run/docker.sock /var/run/docker.sock /run/containerd /run/podman
  /run/crio /run/k3s /run/libvirt /run/snapd.socket /run/screen /run/systemd/private /run/host /run/WSL /mnt/wslg
  /var/lib/incus /var/lib/lxd /var/snap/lxd`);

const ACTS_FOR_OTHERS =
  /^(VSCODE_.*|CODE_SERVER_.*|ELECTRON_NO_ASAR|BROWSER|GIT_ASKPASS|SSH_ASKPASS|SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|DOCKER_HOST|CONTAINER_HOST|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_.*|SWAYSOCK|I3SOCK|HYPRLAND_.*|KITTY_LISTEN_ON|TMUX|STY|NVIM|WSL_INTEROP|REMOTE_CONTAINERS_.*)$/;

export function hiddenPlaces(home: string, env: NodeJS.ProcessEnv): string[] {
  // The editor's other variables name its own installation, which agents may run from.
  const named = Object.entries(env).filter(
    ([name]) => ACTS_FOR_OTHERS.test(name) && /SOCK|IPC|_HOST|XAUTH|RUNTIME|DBUS|LISTEN|TMUX|NVIM/.test(name),
  );
  const sockets = named.flatMap(([, value]) => socketPath(value) ?? []);
  return [
    ...[...CREDENTIALS, ...HOME_SOCKETS].map((place) => join(home, place)),
    gpgHome(home, env),
    ...SYSTEM_SOCKETS,
    ...sockets,
  ];
}

export function withoutHostVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !ACTS_FOR_OTHERS.test(name)));
}

export function socketPath(address: string | undefined): string | undefined {
  const path = address?.replace(/^unix:(\/\/|path=)?/, "").split(",")[0];
  return path && isAbsolute(path) ? path : undefined;
}

/** What ssh needs to use its agent, with no private key among it. */
export function sshPlaces(home: string, env: NodeJS.ProcessEnv): string[] {
  const folder = join(home, ".ssh");
  const names = existsSync(folder)
    ? readdirSync(folder).filter((name) => /^(config|known_hosts|allowed_signers)$|\.pub$/.test(name))
    : [];
  return [...(env.SSH_AUTH_SOCK ? [env.SSH_AUTH_SOCK] : []), ...names.map((name) => join(folder, name))];
}

export function gpgHome(home: string, env: NodeJS.ProcessEnv): string {
  return env.GNUPGHOME ?? join(home, ".gnupg");
}

/** Package managers get caches of their own, since a poisoned cache would run code outside the sandbox later. */
export function cacheVariables(cache: string, home: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const names =
    list(`XDG_CACHE_HOME npm_config_cache pnpm_config_store_dir YARN_CACHE_FOLDER YARN_GLOBAL_FOLDER COREPACK_HOME
    BUN_INSTALL_CACHE_DIR DENO_DIR PIP_CACHE_DIR UV_CACHE_DIR CARGO_HOME GOCACHE GOMODCACHE GRADLE_USER_HOME NUGET_PACKAGES`);
  const usual = env.XDG_CACHE_HOME ?? join(home, ".cache");
  // Browsers for tests are only read, and too large to fetch again.
  const kept = Object.entries({ PLAYWRIGHT_BROWSERS_PATH: "ms-playwright", CYPRESS_CACHE_FOLDER: "Cypress" })
    .map(([name, folder]) => [name, env[name] ?? join(usual, folder)] as const)
    .filter(([, path]) => existsSync(path));
  return Object.fromEntries([...names.map((name) => [name, join(cache, name.toLowerCase())]), ...kept]);
}
