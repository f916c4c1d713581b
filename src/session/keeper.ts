import { messageOf } from "../text/words";
import type { Link } from "./link";
import type { Transcript } from "./transcript";

/** How long an agent has to go back to asking before its turn is stopped. */
const CORRECTION_MS = 1000;

interface Owner {
  agent: string;
  mustAsk(): boolean;
  stop(): void;
  end(): Promise<void>;
}

/** Under a restrictive profile, an agent that has stopped asking is moved back, or else ended. */
export class Keeper {
  correction?: Promise<void>;

  constructor(
    private readonly link: Link,
    private readonly transcript: Transcript,
    private readonly owner: Owner,
  ) {}

  check(): void {
    const lapse = this.owner.mustAsk() && this.link.lapse();
    if (lapse) this.correction ??= this.correct(`${this.owner.agent} went to ${lapse}, in which it does not ask.`);
  }

  private async correct(moved: string): Promise<void> {
    // Every moment in that mode is one in which it can act unasked.
    const hurry = setTimeout(() => this.owner.stop(), CORRECTION_MS);
    try {
      await this.link.makeAsk();
      this.transcript.addNotice("warning", `${moved} It was moved back.`);
    } catch (error) {
      if (this.owner.mustAsk())
        this.transcript.addNotice("error", `${moved} The session was ended. ${messageOf(error)}`, ["restart"]);
      await this.owner.end();
    }
    clearTimeout(hurry);
    this.correction = undefined;
    this.check();
  }
}
