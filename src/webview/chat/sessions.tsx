import type { Signal } from "@preact/signals";
import type { JSX } from "preact";
import { visible } from "../../text/visible";
import { Icon, type IconName } from "../icon";
import { when } from "../parts";
import type { ChatCommand, SessionListing } from "./messages";
import { post, run, status } from "./store";

const STATES: Record<SessionListing["state"], { icon: IconName; words: string }> = {
  works: { icon: "loading", words: "working" },
  waits: { icon: "bell-dot", words: "waiting for you" },
  done: { icon: "pass-filled", words: "done" },
  idle: { icon: "pass", words: "done" },
  closed: { icon: "history", words: "closed" },
};

export function SessionBar({ listing }: { listing: Signal<boolean> }): JSX.Element {
  const { session, sessions = [] } = status.value ?? {};
  const others = (["waits", "works", "done"] as const).map((state) => ({
    state,
    total: sessions.filter((other) => other.id !== session?.id && other.state === state).length,
  }));
  return (
    <nav class="session-bar" aria-label="Session">
      <button
        type="button"
        class="quiet"
        aria-expanded={listing.value}
        title="All sessions"
        onClick={() => (listing.value = !listing.value)}
      >
        <Icon name={listing.value ? "chevron-down" : "chevron-right"} />
        <span class="title">{listing.value ? "Sessions" : visible(session?.title || "New session")}</span>
        {others.map(
          ({ state, total }) =>
            total > 0 && (
              <span key={state} class={`tally ${state}`}>
                <Icon name={STATES[state].icon} label={`Other sessions ${STATES[state].words}`} />
                {total}
              </span>
            ),
        )}
      </button>
    </nav>
  );
}

export function SessionList({ listing }: { listing: Signal<boolean> }): JSX.Element {
  const { session: current, sessions = [] } = status.value ?? {};
  return (
    <main class="scroller sessions" onKeyDown={({ key }) => key === "Escape" && (listing.value = false)}>
      <ul aria-label="Sessions">
        {sessions.map(({ id, title, label, updated, state }) => {
          const action = (command: ChatCommand, icon: IconName, name: string): JSX.Element => (
            <button
              type="button"
              class="quiet"
              aria-label={`${name} ${visible(title)}`}
              title={name}
              onClick={run(command, id)}
            >
              <Icon name={icon} />
            </button>
          );
          return (
            <li key={id} class={state}>
              <button
                type="button"
                class="quiet row"
                aria-current={id === current?.id}
                onClick={() => (id === current?.id ? (listing.value = false) : post({ type: "switch", session: id }))}
              >
                <Icon name={STATES[state].icon} />
                <span>
                  <span class="title">{visible(title)}</span>
                  <span class="title muted small">{`${visible(label)} · ${STATES[state].words} · ${when(updated)}`}</span>
                </span>
              </button>
              {state !== "closed" && action("closeSession", "debug-disconnect", "End the agent of")}
              {action("renameSession", "edit", "Rename")}
              {action("deleteSession", "trash", "Delete")}
            </li>
          );
        })}
      </ul>
      <button type="button" class="link" onClick={run("openAgentSession")}>
        The agent's own sessions…
      </button>
    </main>
  );
}
