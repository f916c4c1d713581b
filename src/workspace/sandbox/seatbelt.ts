import type { Mount } from "./mounts";

// In Seatbelt the last rule that matches wins.
const BASE = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev"))
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
(deny signal)
(allow signal (target same-sandbox))
(deny network-outbound (remote unix-socket (subpath "/private/tmp")) (remote unix-socket (subpath "/private/var/folders")))`;

/** The arguments of `sandbox-exec`, up to the command. Paths are parameters, so that none is read as part of the profile. */
export function seatbeltArguments(mounts: readonly Mount[]): string[] {
  const rules = mounts.map(({ access }, index) => {
    const place = `(subpath (param "P${index}"))`;
    const [read, write] = [access === "hide" ? "deny" : "allow", access === "write" ? "allow" : "deny"];
    return [
      `(${read} file-read-data ${place})`,
      `(${read} network-outbound (remote unix-socket ${place}))`,
      `(${write} file-write* ${place})`,
      // Or the place could be renamed, and its read-only parts with it.
      `(deny file-write-unlink (literal (param "P${index}")))`,
    ].join("\n");
  });
  return ["-p", [BASE, ...rules].join("\n"), ...mounts.map(({ path }, index) => `-DP${index}=${path}`), "--"];
}
