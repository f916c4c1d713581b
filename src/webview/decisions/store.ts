import { batch, signal } from "@preact/signals";
import type { Filter } from "../../history/filter";
import type { Explanation } from "../../session/explain";
import { openChannel } from "../channel";
import {
  type Found,
  type FromDecisions,
  PAGE,
  type Query,
  type Result,
  type Surroundings,
  type ToDecisions,
} from "./messages";

export const query = signal<Query>({ tab: "history", filter: {}, limit: PAGE, profile: "" });
export const surroundings = signal<Surroundings>();
export const result = signal<Result>();
/** The last counts. They stay while the next are made, so that the controls do not jump. */
export const tally = signal<Found["tally"]>();
export const isSearching = signal(true);
export const error = signal<string>();
export const profiles = signal<{ names: string[]; chosen: string }>();
export const explanations = signal<Record<string, Explanation>>({});

const channel = openChannel<ToDecisions, FromDecisions>((message) => batch(() => receive(message)));

export function post(message: FromDecisions): void {
  channel.postMessage(message);
}

export function ask(changes: Partial<Query>): void {
  query.value = { ...query.value, limit: PAGE, ...changes };
  isSearching.value = true;
  post({ type: "query", query: query.value });
}

export function narrow(changes: Filter): void {
  ask({ filter: { ...query.value.filter, id: undefined, ...changes } });
}

export function resetFilter(): void {
  ask({ filter: { workspace: surroundings.value?.workspaces } });
}

function receive(message: ToDecisions): void {
  switch (message.type) {
    case "start":
      [surroundings.value, query.value, isSearching.value] = [message.surroundings, message.query, true];
      return;
    case "result": {
      const shown = message.result;
      [result.value, surroundings.value, error.value] = [shown, message.surroundings, undefined];
      isSearching.value = shown.tab === "history" ? !shown.tally : shown.tab === "replay" && !shown.done;
      if (shown.tab === "history" && shown.tally) tally.value = shown.tally;
      if (message.profiles) profiles.value = { names: message.profiles, chosen: message.profile ?? "" };
      return;
    }
    case "explanation":
      explanations.value = { ...explanations.value, [message.id]: message.explanation };
      return;
    case "error":
      [error.value, isSearching.value] = [message.text, false];
  }
}
