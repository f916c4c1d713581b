import type { ElicitationAnswer, ElicitationRequest } from "../acp/elicitation";
import type { ElicitationEntry } from "./entry";
import type { Transcript } from "./transcript";

/** The agent's own questions to the person: a form, or a page to visit. They approve nothing. */
export class Elicitations {
  private readonly open = new Map<number, (answer: ElicitationAnswer) => void>();
  private readonly visits = new Map<string, ElicitationEntry>();

  constructor(
    private readonly agent: string,
    private readonly transcript: Transcript,
    private readonly onChange: () => void,
  ) {}

  get waiting(): number {
    return this.open.size;
  }

  /** Resolves to `cancel` as soon as one of the signals aborts. */
  async ask(request: ElicitationRequest, signals: AbortSignal[]): Promise<ElicitationAnswer> {
    const ended = AbortSignal.any(signals);
    if (ended.aborted) return { action: "cancel" };
    const subject = request.mode === "form" ? { fields: request.requestedSchema } : { url: new URL(request.url).href };
    const entry = this.transcript.add<ElicitationEntry>({
      type: "elicitation",
      agent: this.agent,
      message: request.message,
      state: "open",
      ...subject,
    });
    if (request.mode === "url") this.visits.set(request.elicitationId, entry);
    const answer = await new Promise<ElicitationAnswer>((resolve) => {
      this.open.set(entry.id, resolve);
      ended.addEventListener("abort", () => resolve({ action: "cancel" }));
      this.onChange();
    });
    this.open.delete(entry.id);
    this.transcript.change(entry, { state: answer.action });
    this.onChange();
    return answer;
  }

  /** False if it is no longer open. */
  answer(entry: number, answer: ElicitationAnswer): boolean {
    this.open.get(entry)?.(answer);
    return this.open.has(entry);
  }

  complete(id: string): void {
    const entry = this.visits.get(id);
    if (entry?.state === "accept") this.transcript.change(entry, { state: "complete" });
    this.visits.delete(id);
  }
}
