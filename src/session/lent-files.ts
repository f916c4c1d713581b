import type { ReadRequest, WriteRequest } from "../acp/client";
import type { Adapter } from "../agents/adapter";
import type { Facts } from "../agents/claim";
import type { Action } from "../policy/action";
import { holds } from "../policy/scope";
import { messageOf } from "../text/words";
import { isFolder } from "../workspace/folders";
import {
  conform,
  digest,
  FileChanged,
  type FindDocument,
  readTextFile,
  stamp,
  type TextFile,
  writeTextFile,
} from "../workspace/text-file";
import { isShownText } from "./change";
import type { Gate } from "./gate";
import type { Decision } from "./ledger";
import { LentCard, refusalOf } from "./lent-call";
import type { Obstacle } from "./request";
import type { Transcript } from "./transcript";
import type { Approval, Turn } from "./turn";

/** The reads and writes that an agent makes through us. Each passes the gate. */
export class LentFiles {
  constructor(
    private readonly gate: Gate,
    private readonly transcript: Transcript,
    private readonly findDocument: FindDocument,
    private readonly adapter: Adapter | undefined,
  ) {}

  async read(turn: Turn | undefined, { path, line, limit }: ReadRequest, parent?: number): Promise<string | null> {
    const facts: Facts = { tool: "fs/read_text_file", kind: "read", paths: [path] };
    const card = new LentCard(this.transcript, { ...facts, title: "Read a file" }, parent);
    let approval: Approval | undefined;
    const isCovered = (action: Action): boolean =>
      (approval ??= turn?.takeApproval(covering("read", action))) !== undefined;
    const decision = await this.gate.judge({ source: "read", turn, facts, card: () => card.show(), isCovered });
    card.decided(decision, { routine: decision.outcome === "allowed" });
    const { realPath, text } = await readTextFile(approvedPath(decision), this.findDocument);
    turn?.known.set(realPath, { digest: digest(text) });
    if (text === null && this.adapter?.readsMissingAsEmpty) return "";
    return text && linesOf(text, line ?? 1, limit ?? Infinity);
  }

  async write(
    turn: Turn | undefined,
    { path, content }: WriteRequest,
    withdrawn: AbortSignal,
    parent?: number,
  ): Promise<void> {
    const facts: Facts = { tool: "fs/write_text_file", kind: "edit", paths: [path] };
    const card = new LentCard(this.transcript, { ...facts, title: "Write a file" }, parent);
    // An agent that is writing the disk at this moment would make a buffer's save fail. The buffer reloads instead.
    const findDocument = this.adapter?.writesItself ? () => undefined : this.findDocument;
    let approval: Approval | undefined;
    let plan: { file: TextFile; next: Awaited<ReturnType<typeof conform>> } | undefined;
    const decision = await this.gate.judge({
      source: "write",
      turn,
      facts,
      withdrawn,
      diffs: [{ path, oldText: null, newText: content }],
      card: () => card.show(),
      isCovered: (action) => (approval ??= turn?.takeApproval(covering("write", action, content))) !== undefined,
      obstacle: async (action): Promise<Obstacle | undefined> => {
        try {
          const file = await readTextFile(targetOf(action), findDocument);
          const home = this.gate.context.scope.workspace.find((folder) => holds(folder.realPath, file.realPath));
          // A write makes missing folders, and must not bring back a workspace that was deleted.
          if (!file.bytes && home && !isFolder(home.realPath))
            throw new Error(`The workspace folder ${home.realPath} is gone.`);
          plan = { file, next: await conform(file, content) };
          if (plan.next.text !== file.text && !knowsFile(turn, file)) throw new FileChanged(file.realPath);
          return undefined;
        } catch (error) {
          return {
            reason: error instanceof FileChanged ? "changed-since-read" : "unwritable-file",
            detail: messageOf(error),
          };
        }
      },
    });
    // A write that was refused has not used up its approval: the agent reads again and repeats it.
    if (approval && decision.outcome !== "allowed") turn?.addApproval(approval);
    card.decided(decision, { routine: decision.reason === "covered-by-approval" });
    const realPath = approvedPath(decision);
    try {
      const { file, next } = plan as NonNullable<typeof plan>;

      if (next.text !== file.text || file.unsaved) await writeTextFile(file, next, findDocument);
      turn?.known.set(realPath, { digest: digest(next.text) });
    } catch (error) {
      card.setStatus("failed");
      if (!this.adapter?.writesItself)
        this.transcript.addNotice("warning", `An approved write failed: ${messageOf(error)}`);
      throw error;
    }
  }
}

function targetOf({ locations }: Action): string {
  return locations[0]?.realPath ?? "";
}

function approvedPath(decision: Decision): string {
  if (decision.outcome !== "allowed") throw refusalOf(decision);
  return targetOf(decision.action);
}

function covering(call: "read" | "write", action: Action, content = ""): (approval: Approval) => boolean {
  return ({ source, target, shown }) =>
    source === call && target === targetOf(action) && (shown === undefined || isShownText(shown, content));
}

/** Whether the agent's write rests on the file as it is now. */
function knowsFile(turn: Turn | undefined, file: TextFile): boolean {
  const known = turn?.known.get(file.realPath);
  if (known && "digest" in known) return known.digest === digest(file.text);
  return !file.unsaved && (!known || known.stamp === stamp(file.realPath));
}

/** `first` counts from 1. */
function linesOf(text: string, first: number, limit: number): string {
  const skip = (from: number, lines: number): number => {
    let at = from;
    for (let left = lines; left > 0 && at < text.length; left--) at = text.indexOf("\n", at) + 1 || text.length;
    return at;
  };
  const start = skip(0, first - 1);
  return limit === Infinity ? text.slice(start) : text.slice(start, skip(start, limit));
}
