import { spawn } from "node:child_process";
import type { Socket } from "node:net";

// Each line lists the groups that are running. The input ends when we do, however that comes about.
const SCRIPT = `while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
for signal in TERM KILL; do for group in $groups; do kill -$signal -$group; done; sleep 1; done`;

const groups = new Set<number>();
let watcher: Socket | undefined;

/** Has a process group ended if this process is killed first. Windows does that by itself, through a job object. */
export function watchGroup(group: number): void {
  groups.add(group);
  if (!watcher) {
    const shell = spawn("/bin/sh", ["-c", SCRIPT], { cwd: "/", detached: true, stdio: ["pipe", "ignore", "ignore"] });
    shell.on("error", () => undefined).unref();
    watcher = (shell.stdin as Socket | undefined)?.on("error", () => undefined).unref();
  }
  tell();
}

export function forgetGroup(group: number): void {
  if (groups.delete(group)) tell();
}

function tell(): void {
  watcher?.write(`${[...groups].join(" ")}\n`);
  if (groups.size > 0) return;
  watcher?.end();
  watcher = undefined;
}
