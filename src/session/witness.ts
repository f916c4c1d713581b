import { homedir } from "node:os";
import type { Facts } from "../agents/claim";
import { type Action, isChange } from "../policy/action";
import { decide } from "../policy/decide";
import { explain } from "../policy/reason";
import { PROTECTED, type Rule } from "../policy/rule";
import { holds, inScope } from "../policy/scope";
import { type FileChange, isAboutFile } from "../snapshots/format";
import { statsAt } from "../snapshots/look";
import type { SnapshotJobs } from "../snapshots/worker";
import { messageOf } from "../text/words";
import { realPath } from "../workspace/real-path";
import { Thread } from "../workspace/thread";
import { changesOf } from "./changes-entry";
import type { ToolEntry } from "./entry";
import { othersApprovals, TurnApprovals } from "./evidence";
import type { Gate } from "./gate";
import type { Host } from "./host";
import type { Decision } from "./ledger";
import type { Plan } from "./plan";
import { actionOf, ONCE, type Request } from "./request";
import type { Transcript } from "./transcript";
import type { Turn } from "./turn";

/** Past this many, the remaining files share one record. */
const MAX_RECORDS = 100;

/** Compares what happened, on disk and by the agent's own account, with what was approved. */
export class Witness {
  /** How far the snapshot that is being taken has come. */
  progress?: { done: number; total: number };
  sawUnapprovedChange = false;
  private thread?: Thread<SnapshotJobs>;
  private started: Promise<unknown> = Promise.resolve();
  private current?: { turn: Turn; approvals: TurnApprovals; begun: Promise<unknown> };
  private readonly judged = new WeakSet<ToolEntry>();

  constructor(
    private readonly gate: Gate,
    private readonly transcript: Transcript,
    private readonly host: Host,
  ) {}

  /** Begins the first snapshot, which is the long one. */
  start({ quota, maxFiles }: Plan["undo"]): void {
    const { workspace: folders, state } = this.gate.context.scope;
    if (!this.host.worker) return;
    const home = folders.find((folder) => holds(folder.realPath, realPath(homedir()) ?? homedir()));
    if (home) return this.giveUp(`The workspace ${home.realPath} holds your whole home folder.`);
    this.thread = new Thread(this.host.worker);
    const ground = {
      state,
      session: this.gate.ledger.session,
      folders,
      protections: this.protections(),
      quota,
      maxFiles,
    };
    this.started = this.attempt((thread) => thread.run("start", ground, this.show));
  }

  /** Resolves, once the snapshot is taken, to what the agent must be told. */
  async begin(turn: Turn): Promise<string | undefined> {
    const begun = this.started.then(() =>
      this.attempt((thread) => thread.run("begin", { id: turn.id, protections: this.protections() }, this.show)),
    );
    this.current = { turn, approvals: new TurnApprovals(), begun };

    const undone = await begun;
    if (!undone?.length) return undefined;
    const more = undone.length > 50 ? `\n…and ${undone.length - 50} more` : "";
    return `Note from the client: the user has undone earlier changes to these files. Read them again before you rely on them.\n${undone.slice(0, 50).join("\n")}${more}`;
  }

  noteDecision(decision: Decision, request: Request): void {
    this.current?.approvals.add(decision, () => request.card());
  }

  noteCard(card: ToolEntry): void {
    this.current?.approvals.update(card);
  }

  /** For a tool call that the agent says it has completed. */
  noteCompleted(card: ToolEntry, facts: Facts): void {
    if (!this.current || this.judged.has(card)) return;
    this.judged.add(card);
    const { approvals, turn } = this.current;
    const { profile, scope } = this.gate.context;
    const action = actionOf({ source: "permission", facts, options: ONCE }, this.cwd, this.gate.context);
    const asked = card.decisions.length > 0;
    const outside = action.locations.filter(({ realPath: path }) => !inScope(path, action.kind, profile, scope));
    // Some agents call a rejected call completed, so for one that asked the disk must agree.
    const landed = ({ realPath: path }: Action["locations"][number]): boolean =>
      !asked || (statsAt(path ?? "")?.ctimeMs ?? 0) > approvals.began;
    const unwatched = ({ realPath: path }: Action["locations"][number]): boolean =>
      !this.thread || !scope.workspace.some((folder) => holds(folder.realPath, path ?? ""));
    if (isChange(action.kind) && outside.some((location) => landed(location) && unwatched(location))) {
      this.sawUnapprovedChange = true;
      this.transcript.showDecision(card, this.gate.noteUnapproved(turn, action, "changed-without-approval"));
      this.transcript.addNotice(
        "warning",
        `The agent says that it changed ${outside.map(({ path }) => path).join(", ")}, which is out of scope.`,
      );
      return;
    }
    const targets =
      action.command === undefined ? action.locations.map(({ realPath: path }) => path ?? "") : [action.command];
    const wasLent = targets.length > 0 && targets.every((target) => approvals.judged.has(target));
    // The disk tells of a change in the workspace.
    if (asked || wasLent || (isChange(action.kind) && this.thread)) return;
    const verdict = decide(action, { scope, profile: { ...profile, policy: "auto-approve" } });
    if (verdict.decision !== "deny" && verdict.rule?.origin !== PROTECTED) return;
    const detail = verdict.decision === "deny" ? explain(verdict.reason) : undefined;
    this.transcript.showDecision(
      card,
      this.gate.noteUnapproved(turn, action, "ran-without-asking", { rule: verdict.rule, detail }),
    );
  }

  /** Takes the snapshot after the turn, and reports what changed. */
  async end(): Promise<void> {
    const { current } = this;
    if (!current) return;
    await current.begun;
    const recorded = await this.attempt((thread) => {
      const { state, workspace } = this.gate.context.scope;
      const others = othersApprovals(
        state,
        this.gate.ledger.session,
        current.approvals.began,
        workspace.map((folder) => folder.realPath),
      );
      return thread.run(
        "end",
        {
          own: current.approvals.list(),
          others,
          saves: this.host.savesSince?.(current.approvals.began) ?? [],
        },
        this.show,
      );
    });
    this.current = undefined;
    const files = recorded?.turn.changes.filter(isAboutFile) ?? [];
    if (!recorded || files.length === 0) return;
    const unapproved = files.filter(({ cause }) => cause === "unapproved");
    this.sawUnapprovedChange ||= unapproved.length > 0;
    for (const change of unapproved.slice(0, MAX_RECORDS)) this.record(current.turn, [change]);
    if (unapproved.length > MAX_RECORDS) this.record(current.turn, unapproved.slice(MAX_RECORDS));
    this.transcript.addChanges(changesOf(recorded.turn, recorded.skipped));
  }

  /** A first snapshot that is still being taken is given up. */
  async close(): Promise<void> {
    const { thread } = this;
    this.thread = undefined;
    if (!this.progress) await thread?.run("close", undefined).catch(() => undefined);
    await thread?.stop();
  }

  private get cwd(): string {
    return this.gate.context.scope.workspace[0]?.realPath ?? "";
  }

  private record(turn: Turn, changes: FileChange[]): void {
    const kind = changes.every(({ after }) => after === null) ? "delete" : "edit";
    const locations = changes.map(({ path }) => ({ path, realPath: path }));
    this.gate.noteUnapproved(
      turn,
      { source: "permission", kind, cwd: this.cwd, locations, options: [] },
      "changed-without-approval",
    );
  }

  private async attempt<T>(work: (thread: Thread<SnapshotJobs>) => Promise<T>): Promise<T | undefined> {
    try {
      return this.thread && (await work(this.thread));
    } catch (error) {
      if (this.thread) this.giveUp(messageOf(error));
      return undefined;
    } finally {
      this.show(undefined);
    }
  }

  private giveUp(why: string): void {
    this.transcript.addNotice(
      "warning",
      `This session has no undo, and changes that nobody approved are not seen. ${why}`,
    );
    this.progress = undefined;
    void this.close();
  }

  private readonly show = (progress: Witness["progress"]): void => {
    if (progress === this.progress) return;
    this.progress = progress;
    this.host.onState?.();
  };

  private protections(): Rule[] {
    return this.gate.context.profile.rules.filter(({ origin }) => origin === PROTECTED);
  }
}
