import type { Mount } from "./mounts";

const ISOLATION =
  "--ro-bind / / --dev /dev --proc /proc --unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent --new-session";

/** The arguments of `bwrap`, up to the command. `temp` stands at /tmp. */
export function bubblewrapArguments(mounts: readonly Mount[], temp: string, cwd: string): string[] {
  const place = ({ path, access, folder }: Mount): string[] => {
    if (path === "/tmp" && access === "hide") return ["--bind", temp, path];
    // "try", since a lent terminal starts later, when a place may be gone.
    if (access !== "hide") return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
    return folder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  };
  // Only now, since the places inside a hidden folder had to be made in it first.
  const sealed = mounts.filter(({ path, access, folder }) => access === "hide" && folder && path !== "/tmp");
  return [
    ...ISOLATION.split(" "),
    // Root needs it to start a sandbox inside this one, and gains nothing that a setuid file would not give.
    ...(process.getuid?.() === 0 ? ["--cap-add", "CAP_SETFCAP"] : []),
    ...mounts.flatMap(place),
    ...sealed.flatMap(({ path }) => ["--remount-ro", path]),
    "--chdir",
    cwd,
    "--",
  ];
}
