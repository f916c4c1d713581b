import { randomUUID } from "node:crypto";
import type { Action, Option } from "../policy/action";
import { approvals } from "../policy/options";
import type { Suggestion } from "../policy/suggest";
import type { Change } from "./change";
import type { Summary } from "./entry";

export type Answer =
  | { allow: true; optionId: string | null }
  | { allow: false }
  /** The profile has changed, and now answers by itself. */
  | { allow: "by-gate" };

/** A request that waits for the person. It closes exactly once. */
export class Question {
  readonly id = randomUUID();
  /** The answer, or undefined if the question was closed without one. */
  readonly closed: Promise<Answer | undefined>;
  readonly approvals: Option[];
  private resolve?: (answer: Answer | undefined) => void;

  constructor(
    readonly action: Action,
    readonly summary: Summary,
    readonly changes: readonly Change[],
    /** The rules that would spare it. */
    readonly suggestions: readonly Suggestion[],
  ) {
    this.approvals = approvals(action.options);
    this.closed = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  get open(): boolean {
    return this.resolve !== undefined;
  }

  /** False if the answer came too late. `optionId` is needed only where there are several ways to approve. */
  allow(optionId?: string): boolean {
    if (this.action.source !== "permission") return this.close({ allow: true, optionId: null });
    const [option, another] = this.approvals.filter((offer) => optionId === undefined || offer.optionId === optionId);
    if (!option || (another && optionId === undefined)) throw new Error("Choose one of the options that allow once.");
    return this.close({ allow: true, optionId: option.optionId });
  }

  /** False if the answer came too late. */
  reject(): boolean {
    return this.close({ allow: false });
  }

  close(answer?: Answer): boolean {
    const { resolve } = this;
    this.resolve = undefined;
    resolve?.(answer);
    return resolve !== undefined;
  }
}
