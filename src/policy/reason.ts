/** Every reason that a decision can have, with its plain words. */
const REASONS = {
  "allowed-by-policy": "The profile's policy allows it.",
  "allowed-by-rule": "A rule allows it.",
  "allowed-by-user": "You allowed it.",
  "covered-by-approval": "It carries out an action that was just approved.",
  "own-scratch": "It stays in the agent's own scratch folder.",
  "above-ceiling": "This kind of action is above the profile's ceiling.",
  "location-out-of-scope": "It reaches a place that is out of scope.",
  "denied-by-policy": "The profile's policy denies everything.",
  "denied-by-rule": "A rule denies it.",
  "not-allowlisted": "It is not on the profile's allowlist.",
  "no-selectable-option": "The agent offered no way to allow it just once.",
  "rejected-by-user": "You rejected it.",
  "no-one-to-ask": "It needs a person's answer, and there was no one to ask.",
  "not-lent": "The profile does not lend this to the agent.",
  "command-not-lent": "It runs something that is not among the terminal's allowed commands.",
  "too-many-commands": "Too many commands are running.",
  "turn-ended": "The turn ended before it was answered.",
  withdrawn: "The agent took the request back.",
  "changed-while-asking": "A file changed while the question was open, so what you saw was out of date.",
  "changed-since-read": "The file has edits that the agent has not read, and they would be lost.",
  "unwritable-file": "The file cannot be written as text without harm.",
  "changed-without-approval": "It changed with no approval. The agent or another program may have done it.",
  "ran-without-asking": "The agent says that it did this, and it never asked.",
  "gate-error": "Gatehouse met an error, so it did not approve.",
} as const;

export type Reason = keyof typeof REASONS;

/** Records outlive releases, so a reason that this one does not know is shown as it is. */
export function explain(reason: string): string {
  return Object.hasOwn(REASONS, reason) ? REASONS[reason as Reason] : reason;
}
