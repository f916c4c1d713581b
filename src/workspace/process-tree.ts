import { type ChildProcess, execFile, type ChildProcessWithoutNullStreams as Tree } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import spawn from "cross-spawn";
import { forgetGroup, watchGroup } from "./reaper";

const GRACE_MS = 1000;
const POLL_MS = 10;
const run = promisify(execFile);

export interface Launch {
  command: string;
  args: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The shell that runs `command` as a line, or true for the system's. */
  shell?: string | boolean;
}

interface Process {
  pid: number;
  parent: number;
  group: number;
}

/** Starts a process in a group of its own, which a terminal's Ctrl-C does not reach and `endTree` can end. */
export function startTree({ command, args, ...options }: Launch, input: "pipe" | "ignore" = "pipe"): Tree {
  const detached = process.platform !== "win32";
  const child = spawn(command, args, {
    ...options,
    stdio: [input, "pipe", "pipe"],
    detached,
    windowsHide: true,
  }) as Tree;
  if (detached && child.pid !== undefined) watchGroup(child.pid);
  return child;
}

/** Ends the group and the descendants. A child can leave the group, and an orphan is no longer a descendant. */
export async function endTree(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  if (process.platform === "win32") {
    // It fails when the process is gone already.
    if (child.exitCode === null) await run("taskkill", ["/pid", String(pid), "/T", "/F"]).catch(() => undefined);
    return;
  }
  await endGroup(child, pid).finally(() => forgetGroup(pid));
}

async function endGroup(child: ChildProcess, pid: number): Promise<void> {
  const known = new Set<number>();
  const survivors = async (): Promise<number[]> => members(await listProcesses(), pid, known);
  let left = await survivors();
  // Once the child has ended, a process with its id is a stranger.
  if ((child.exitCode !== null || child.signalCode !== null) && left.includes(pid)) return;
  signal(left, "SIGTERM");
  for (const deadline = Date.now() + GRACE_MS; left.length > 0 && Date.now() < deadline; left = await survivors()) {
    await sleep(POLL_MS);
  }
  if (left.length > 0) signal([-pid, ...left], "SIGKILL");
}

/** Adds to `known`, so that a descendant is still found after its parent has ended. */
function members(processes: Process[], group: number, known: Set<number>): number[] {
  for (const entry of processes) if (entry.group === group) known.add(entry.pid);
  for (const pid of known) for (const entry of processes) if (entry.parent === pid) known.add(entry.pid);
  return processes.map(({ pid }) => pid).filter((pid) => known.has(pid));
}

async function listProcesses(): Promise<Process[]> {
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc").flatMap(procRow)
      : (await run("ps", ["-A", "-o", "pid=,state=,ppid=,pgid="])).stdout.trim().split("\n");
  return rows.flatMap((row) => {
    const [pid, state, parent, group] = row.trim().split(/\s+/, 4);
    return state?.startsWith("Z") ? [] : { pid: Number(pid), parent: Number(parent), group: Number(group) };
  });
}

/** Containers often have no `ps`. */
function procRow(name: string): string[] {
  if (!/^\d+$/.test(name)) return [];
  try {
    const stat = readFileSync(`/proc/${name}/stat`, "latin1");
    return [name + stat.slice(stat.lastIndexOf(")") + 1)];
  } catch {
    return [];
  }
}

function signal(pids: number[], name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // It ended by itself in the meantime.
    }
  }
}

export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
