import { LoginRequired } from "../acp/connection";
import { NeedsProbe } from "../agents/admission";
import type { Agent } from "../agents/catalogue";
import { isRestrictive, type Profile } from "../policy/profile";
import type { Offer } from "./entry";
import { CannotResume, type Link } from "./link";
import type { Transcript } from "./transcript";

/** Says what the person should know of an agent that has just started. */
export function announceAgent(
  { label, adapter, notices, ignored }: Agent,
  { standing, hello, connection }: Link,
  profile: Profile,
  transcript: Transcript,
): void {
  for (const notice of [...notices, ...connection.leftOut]) transcript.addNotice("warning", notice);
  if (ignored)
    transcript.addNotice("info", `${label} ignores its config in this project, which is not accepted.`, [
      "reviewAgentConfig",
    ]);
  if (standing === "newer") {
    const text = `${label} ${hello?.version} is newer than ${adapter?.package?.version}, the version that is known to ask.`;
    transcript.addNotice("info", text, ["probe"]);
  } else if (standing === "unverified" && isRestrictive(profile)) {
    transcript.addNotice("warning", `${label} runs unverified: the profile binds it only where it asks.`, ["probe"]);
  }
}

/** The next steps after an error. */
export function offersFor(error: unknown, starting: boolean): Offer[] {
  if (error instanceof CannotResume) return ["startAfresh", "showLog"];
  if (error instanceof NeedsProbe) return ["probe", "startUnverified"];
  if (error instanceof LoginRequired) return ["logIn", "setKey"];
  return starting ? ["restart", "showLog"] : [];
}

/** By how the turn ended. */
export const STOP_WORDS: Record<string, string | undefined> = {
  cancelled: "Stopped.",
  max_tokens: "The agent stopped at its limit of tokens.",
  max_turn_requests: "The agent stopped at its limit of requests for one turn.",
  refusal: "The agent declined to go on.",
};
