import { batch, type Signal, signal } from "@preact/signals";
import type { Entry } from "../../session/entry";
import { openChannel } from "../channel";
import type { ChatCommand, EntryChange, FromChat, Status, ToChat } from "./messages";

export const status = signal<Status>();
/** A signal for each entry, so that a change redraws that entry alone. */
export const entries = signal<Signal<Entry>[]>([]);
export const focusRequests = signal(0);

const channel = openChannel<ToChat, FromChat>((message) => {
  switch (message.type) {
    case "status":
      status.value = message.status;
      return;
    case "transcript":
      entries.value = message.entries.map((entry) => signal(entry));
      return;
    case "changes":
      return batch(() => apply(message.changes));
    case "unsent":
      draft.value = [message.text, draft.value].filter(Boolean).join("\n");
      return;
    case "focus":
      focusRequests.value++;
  }
});

export const draft = signal(channel.getState() ?? "");
draft.subscribe((text) => channel.setState(text));

export function post(message: FromChat): void {
  channel.postMessage(message);
}

export function run(command: ChatCommand): () => void {
  return () => post({ type: "command", command });
}

function apply(changes: EntryChange[]): void {
  const added: Signal<Entry>[] = [];
  for (const change of changes) {
    const entry = entries.value[change.id];
    if (!("appended" in change)) {
      if (entry) entry.value = change;
      else added.push(signal(change));
    } else if (entry && "text" in entry.value) {
      entry.value = { ...entry.value, text: entry.value.text + change.appended };
    }
  }
  if (added.length > 0) entries.value = [...entries.value, ...added];
}
