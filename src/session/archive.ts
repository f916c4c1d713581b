import { appendFileSync, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Override } from "../policy/profile";
import { entriesOf } from "../workspace/folders";
import { workspaceKey } from "../workspace/hash";
import { isRunning } from "../workspace/process-tree";
import { writeStateFile } from "../workspace/state";
import type { Entry, EntryChange, Prompt } from "./entry";

/** What is kept of a session beside its transcript. docs/chat.md describes the format. */
export interface Saved {
  v: 1;
  id: string;
  agent: string;
  label: string;
  title: string;
  /** The person chose the title, so the agent's does not replace it. */
  renamed?: boolean;
  updated: string;
  /** The agent's own id for it, and whether it could take it up again. */
  agentSession?: { id: string; resumes: boolean };
  profile?: string;
  override: Override;
  /** Every workspace restriction that it has been under. */
  restrictions: Override[];
  unverified?: boolean;
  draft?: Prompt;
  queued: Prompt[];
}

/** One workspace's sessions on disk. */
export class Archive {
  private readonly folder: string;

  constructor(state: string, workspace: string) {
    this.folder = join(state, "sessions", "v1", workspaceKey(workspace));
  }

  /** A file that cannot be read costs that session alone. */
  list(): Saved[] {
    return entriesOf(this.folder).flatMap(({ name }) => {
      const saved = name.endsWith(".json") ? parse<Saved>(readFileSync(join(this.folder, name), "utf8")) : undefined;
      return saved?.v === 1 && name === `${saved.id}.json` ? saved : [];
    });
  }

  save(saved: Saved): void {
    writeStateFile(this.path(saved.id, "json"), JSON.stringify(saved));
  }

  /** Each batch starts on a line of its own, so that a torn one costs nothing after it. */
  append(id: string, changes: EntryChange[]): void {
    appendFileSync(this.path(id, "jsonl"), changes.map((change) => `\n${JSON.stringify(change)}`).join(""), {
      mode: 0o600,
    });
  }

  /** Nothing that was waiting when it was written is waiting still. */
  read(id: string): Entry[] {
    const entries: Entry[] = [];
    for (const line of this.size(id) > 0 ? readFileSync(this.path(id, "jsonl"), "utf8").split("\n") : []) {
      const change = line ? parse<EntryChange>(line) : undefined;
      const earlier = change && entries[change.id];
      if (!change) continue;
      if (!("appended" in change)) entries[change.id] = change;
      else if (earlier && "text" in earlier) earlier.text += change.appended;
    }
    return Array.from(entries, (entry, at) =>
      entry
        ? settled(entry)
        : { id: at, type: "notice", level: "warning", text: "This entry could not be read.", offers: [], grants: [] },
    );
  }

  size(id: string): number {
    return statSync(this.path(id, "jsonl"), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Whether another window that is still running writes it. */
  isHeld(id: string): boolean {
    const owner = existsSync(this.path(id, "owner")) ? Number(readFileSync(this.path(id, "owner"), "utf8")) : 0;
    return owner !== process.pid && isRunning(owner);
  }

  hold(id: string): void {
    writeStateFile(this.path(id, "owner"), String(process.pid));
  }

  release(id: string): void {
    rmSync(this.path(id, "owner"), { force: true });
  }

  remove(id: string): void {
    for (const suffix of ["json", "jsonl", "owner"]) rmSync(this.path(id, suffix), { force: true });
  }

  private path(id: string, suffix: string): string {
    return join(this.folder, `${id}.${suffix}`);
  }
}

function settled(entry: Entry): Entry {
  if (entry.type === "elicitation" && entry.state === "open") entry.state = "cancel";
  if (entry.type === "fold" && entry.kind === "subagent") entry.state = undefined;
  if (entry.type !== "tool") return entry;
  entry.questions = [];
  if (entry.status === "pending" || entry.status === "in_progress") entry.status = "stopped";
  return entry;
}

function parse<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}
