import type { Update } from "../acp/updates";
import { cut } from "../text/words";
import type { AgentReport, Entry, FoldEntry, PlanEntry } from "./entry";
import type { Transcript } from "./transcript";

const MAX_TITLE = 200;

/** Puts all that an agent streams, but for its tool calls, in the transcript. */
export class Stream {
  report: AgentReport = { commands: [] };
  /** The entries that later updates change, by their kind and the agent's id for them. */
  private readonly named = new Map<string, Entry>();
  private readonly folders = new Map<string, string>();
  private messageId?: string;

  constructor(
    private readonly transcript: Transcript,
    private readonly onReport: () => void,
  ) {}

  /** The entry under which a sub-agent's work is nested. Undefined for the session itself. */
  parentOf(sessionId: string): number | undefined {
    return this.named.get(`subagent ${sessionId}`)?.id;
  }

  /** The working folder that a sub-agent was given, if it has its own. */
  folderOf(sessionId: string): string | undefined {
    return this.folders.get(sessionId);
  }

  /** A plan is shown anew in each turn that changes it. */
  beginTurn(): void {
    for (const key of this.named.keys()) if (key.startsWith("plan ")) this.named.delete(key);
  }

  /** `replayed` is true for history, which is the only place where the agent tells the user's own words. */
  apply(sessionId: string, update: Exclude<Update, { type: "tool" | "controls" }>, replayed: boolean): void {
    const { transcript } = this;
    const parent = this.parentOf(sessionId);
    const fold = (key: string, kind: FoldEntry["kind"], patch: (old: FoldEntry) => Partial<FoldEntry>): void => {
      const old = this.entry<FoldEntry>(key, { type: "fold", kind, parent, title: "", text: "" });
      const { length } = old.text;
      transcript.change(old, Object.fromEntries(Object.entries(patch(old)).filter(([, value]) => value !== undefined)));
      transcript.weight += old.text.length - length;
    };
    switch (update.type) {
      case "user":
      case "agent":
      case "thought": {
        if (update.type === "user" && !replayed && parent === undefined) return;
        const continues = update.messageId === undefined || update.messageId === this.messageId;
        this.messageId = update.messageId;
        if (update.image) transcript.add({ type: "image", parent, image: update.image });
        else transcript.addText(update.type, update.text, parent, continues);
        return;
      }
      case "plan": {
        const { planId, entries = [], content = "" } = update.plan;
        transcript.change(
          this.entry<PlanEntry>(`plan ${sessionId} ${planId}`, { type: "plan", parent, steps: [], text: "" }),
          { steps: entries, text: content },
        );
        return;
      }
      case "planRemoved": {
        const plan = this.named.get(`plan ${sessionId} ${update.planId}`);
        if (plan?.type === "plan") transcript.change(plan, { steps: [], text: "" });
        return;
      }
      case "notice":
        transcript.add({
          type: "notice",
          parent,
          level: update.severity,
          text: `The agent says: ${[update.title, update.description].filter(Boolean).join("\n")}`,
          offers: [],
          grants: [],
        });
        return;
      case "compaction":
        return fold(`compaction ${update.compactionId}`, "compaction", () => ({
          state: update.status,
          text: update.error ?? cleared(update.summary),
        }));
      case "compactionChunk":
        return fold(`compaction ${update.compactionId}`, "compaction", ({ text }) => ({ text: text + update.content }));
      case "message":
        return fold(`message ${sessionId} ${update.messageId}`, "message", () => ({ text: cleared(update.content) }));
      case "messageChunk":
        return fold(`message ${sessionId} ${update.messageId}`, "message", ({ text }) => ({
          text: text + update.content,
        }));
      case "subagent": {
        const folder = update.cwd ?? this.folderOf(update.sessionId) ?? this.folderOf(sessionId);
        if (folder) this.folders.set(update.sessionId, folder);
        return fold(`subagent ${update.sessionId}`, "subagent", () => ({
          title: cleared(update.title),
          text: cleared(update.description),
          state: update.state === null ? "" : update.state?.state,
        }));
      }
      case "commands":
        return this.tell(parent, {
          commands: update.availableCommands.map(({ name, description, input }) => ({
            name,
            description,
            hint: input?.hint,
          })),
        });
      case "info":
        return this.tell(parent, { title: update.title ? cut(update.title, MAX_TITLE) : this.report.title });
      case "usage":
        return this.tell(parent, {
          usage: { used: update.used, size: update.size, cost: update.cost ?? this.report.usage?.cost },
        });
    }
  }

  private entry<T extends Entry>(key: string, fresh: Omit<T, "id">): T {
    const entry = this.named.get(key) ?? this.transcript.add(fresh as Omit<FoldEntry, "id">);
    this.named.set(key, entry);
    return entry as T;
  }

  private tell(parent: number | undefined, changes: Partial<AgentReport>): void {
    if (parent !== undefined) return;
    this.report = { ...this.report, ...changes };
    this.onReport();
  }
}

function cleared(value: string | null | undefined): string | undefined {
  return value === null ? "" : value;
}
