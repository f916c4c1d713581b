import { existsSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { isChange } from "../../policy/action";
import type { Context, Profile } from "../../policy/profile";
import { isProtected } from "../../policy/rules";
import { holds, relativeTo } from "../../policy/scope";
import { isFolder } from "../folders";
import type { Launch } from "../process-tree";
import { realPath } from "../real-path";
import { gpgHome, hiddenPlaces, sshPlaces } from "./host-places";
import { type Mount, Mounts } from "./mounts";
import { repositoryAt } from "./repository";
import { survey } from "./survey";

/** What an agent needs outside the workspace. */
export interface Needs {
  /** Its own state, which it writes. */
  state: string[];
  /** Its permission and hook settings there, which it only reads. */
  settings?: string[];
  /** Places that are hidden from other agents, and hold the credentials that this one is set up to use. */
  credentials?: string[];
  /** It keeps its login in the desktop's keyring. */
  keyring?: boolean;
  /** Variables for when it runs in our sandbox, such as one that switches off a sandbox of its own that cannot nest. */
  env?: Record<string, string>;
  /** What its model must be told where its own sandbox cannot start inside ours. */
  withoutNesting?: string;
}

export interface Confinement {
  mounts: Mount[];
  workspace: "read-only" | "narrowed" | "writable";
  secrets: string[];
  cutShort: boolean;
  /** Git's hooks and config, which are read-only. */
  gitGuarded: string[];
  /** What would be read-only, but does not exist and so could be created. */
  unguarded: string[];
}

export interface Ground {
  home: string;
  /** The system's temp folder, for which a private one stands. */
  sharedTemp: string;
  /** The session's own temp and cache folders. */
  own: string[];
  /** Places that must show, such as a socket. */
  shown: string[];
}

/** Draws the sandbox from the same scope that the gate uses. Later steps win over earlier ones. */
export function confine(
  context: Context,
  needs: Needs,
  launch: Launch,
  { home, sharedTemp, own, shown }: Ground,
): Confinement {
  const { profile, scope } = context;
  const mounts = new Mounts();
  const folders = scope.workspace.map((folder) => folder.realPath);
  const { secrets, repositories, cutShort } = survey(context, home);
  const git = repositories.map(repositoryAt);
  const gitFolders = git.flatMap((repository) => repository.folders);
  const isReopened = (path: string): boolean => [...scope.readable, ...scope.writable].includes(path);

  mounts.set([sharedTemp], "hide");
  const inUse = [
    home,
    ...folders,
    ...gitFolders,
    launch.command,
    ...launch.args,
    ...(launch.env.PATH?.split(":") ?? []),
  ];
  mounts.set(
    inUse.map((path) => topFolderIn(sharedTemp, path)),
    "read",
  );
  // In the sandbox root's files seem to be nobody's, and ssh refuses to include those.
  mounts.set([...hiddenPlaces(home, launch.env), process.getuid?.() ? "/etc/ssh/ssh_config.d" : undefined], "hide");
  const keys = [
    ...(profile.keyAgents.includes("ssh") ? sshPlaces(home, launch.env) : []),
    ...(profile.keyAgents.includes("gpg") ? [gpgHome(home, launch.env)] : []),
  ];
  mounts.turn(
    [...folders, ...scope.readable, ...scope.writable, ...(needs.credentials ?? []), ...keys, ...shown],
    "hide",
    "read",
  );
  if (profile.keyAgents.includes("gpg")) mounts.set([join(gpgHome(home, launch.env), "private-keys-v1.d")], "hide");

  const open = canChange(profile) ? folders.flatMap((folder) => writableIn(folder, profile)) : [];
  const workspace =
    open.length === 0 ? "read-only" : folders.every((folder) => open.includes(folder)) ? "writable" : "narrowed";
  mounts.set(needs.state, "write");
  mounts.set(folders, "read");
  // A git folder is a mount of its own, so that it cannot be renamed away from under its read-only parts.
  const gitOpen = gitFolders.filter((folder) => workspace === "writable" || open.some((outer) => holds(outer, folder)));
  mounts.set([...open, ...gitOpen], "write");
  // A file that is a mount cannot be replaced, which is how programs save.
  mounts.set(canChange(profile) ? scope.writable.filter((path) => mounts.accessTo(path) !== "write") : [], "write");

  const gitGuarded = git
    .flatMap(({ guarded }) => guarded)
    .filter((path) => !scope.writable.includes(path) && isGitGuarded(path, context));
  const guarded = [
    ...gitGuarded,
    ...(needs.settings ?? []).filter((path) => !scope.writable.includes(realPath(path) ?? path)),
  ];
  const unguarded = guarded.filter((path) => !existsSync(path) && mounts.accessTo(realPath(path) ?? path) === "write");
  mounts.turn(guarded, "write", "read");
  const hidden = secrets.filter((path) => !isReopened(path));
  mounts.set([...hidden, scope.state], "hide");
  mounts.set([join(scope.state, "agents"), join(scope.state, "config")], "read");
  mounts.set(own, "write");
  const list = mounts
    .list()
    .filter(({ path }) => !holds(scope.state, path) || !isReopened(path) || path === scope.state);
  return { mounts: list, workspace, secrets: hidden, cutShort, gitGuarded, unguarded };
}

/** A command, or a tool of an unknown kind, can change files too. */
export function canChange({ policy, ceiling }: Profile): boolean {
  return policy !== "deny" && ceiling.some((kind) => isChange(kind) || kind === "execute" || kind === "other");
}

/** The smallest existing folders that hold all that the profile's `paths` admit. */
function writableIn(folder: string, { paths }: Profile): string[] {
  const around = (glob: string): string[] => {
    const parts = glob.split("/");
    const wild = parts.findIndex((part) => /[*?[{\\]/.test(part));
    let path = join(folder, ...parts.slice(0, wild < 0 ? undefined : wild));
    while (!isFolder(path) && holds(folder, dirname(path))) path = dirname(path);
    const real = realPath(path);
    return real && holds(folder, real) ? [real] : [];
  };
  const both = (first: string[], second: string[]): string[] =>
    first.flatMap((a) => second.flatMap((b) => (holds(a, b) ? b : holds(b, a) ? a : [])));
  return paths.map((globs) => globs.flatMap(around)).reduce(both, [folder]);
}

/** `protect` names these as `.git/hooks` and `.git/config`, wherever the repository really keeps them. */
function isGitGuarded(path: string, context: Context): boolean {
  const name = path.endsWith(`${sep}hooks`) ? join("hooks", "pre-commit") : "config";
  return isProtected(join(context.scope.workspace[0]?.realPath ?? "", ".git", name), context);
}

/** A program, a home or a workspace that lives in the temp folder stays in sight, with what lies beside it. */
function topFolderIn(temp: string, path: string): string | undefined {
  const [top] = [path, realPath(path) ?? path].flatMap(
    (each) => (path.startsWith(sep) && relativeTo(temp, each)?.split("/")[0]) || [],
  );
  return top && join(temp, top);
}
