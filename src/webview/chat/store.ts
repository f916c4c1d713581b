import { batch, computed, type Signal, signal } from "@preact/signals";
import type { Attachment, Entry, EntryChange, Prompt } from "../../session/entry";
import { openChannel } from "../channel";
import type { ChatCommand, FromChat, Status, ToChat } from "./messages";

export const status = signal<Status>();
export const workspace = computed(() => status.value?.workspace ?? "");
export const isWorking = computed(() => status.value?.session?.live?.state === "working");
/** The session whose transcript is shown. */
export const shown = signal<string>();
/** A signal for each entry, so that a change redraws that entry alone. */
export const entries = signal<Signal<Entry>[]>([]);
/** The entries under each sub-agent's, and under undefined the session's own. */
export const families = computed(() => Map.groupBy(entries.value, (entry) => entry.peek().parent));
export const draft = signal<Prompt>({ text: "", attachments: [] });
export const history = signal<string[]>([]);
export const mentions = signal<{ query: string; items: Attachment[] }>();
export const focusRequests = signal(0);
/** The entry that the person has come to from Decisions. */
export const revealed = signal<number>();

const channel = openChannel<ToChat, FromChat>((message) => batch(() => receive(message)));

export function post(message: FromChat): void {
  channel.postMessage(message);
}

export function run(command: ChatCommand, session?: string): () => void {
  return () => post({ type: "command", command, session });
}

export function editDraft(changes: Partial<Prompt>): void {
  draft.value = { ...draft.value, ...changes };
  post({ type: "draft", session: shown.value, draft: draft.value });
}

function receive(message: ToChat): void {
  switch (message.type) {
    case "status":
      status.value = message.status;
      return;
    case "transcript":
      [shown.value, entries.value] = [message.session, message.entries.map((entry) => signal(entry))];
      return;
    case "changes":
      return apply(message.changes);
    case "draft":
      [draft.value, history.value] = [message.draft, message.history];
      return;
    case "mentions":
      mentions.value = message;
      return;
    case "reveal":
      revealed.value = message.entry;
      return;
    case "focus":
      revealed.value = undefined;
      focusRequests.value++;
  }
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
