import { useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { SessionState } from "../../session/entry";
import { Icon } from "../icon";
import { Item } from "./item";
import type { LiveView } from "./messages";
import { Notice, OfferButton } from "./notice";
import { entries, families, focusRequests, revealed, run, status } from "./store";
import { Welcome } from "./welcome";

const NEAR_END_PX = 24;
const NEAR_START_PX = 400;
/** Only the newest entries are drawn, and more as the person scrolls up. */
const PAGE = 40;
const BUSY_WORDS: Partial<Record<SessionState, string>> = {
  starting: "Starting…",
  working: "Working…",
  stopping: "Finishing…",
};

/** Stays at the end as it grows, unless the person has scrolled up. */
export function Transcript(): JSX.Element {
  const { refusal, session } = status.value ?? {};
  const own = families.value.get(undefined) ?? [];
  const outer = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  /** The first entry that is drawn, once the person has left the end. */
  const pinned = useSignal<number>();
  const first = pinned.value ?? Math.max(0, own.length - PAGE);
  const toEnd = (): void => {
    if (pinned.peek() === undefined) outer.current?.scrollTo({ top: outer.current.scrollHeight });
  };
  const follow = (): void => {
    pinned.value = undefined;
    toEnd();
  };
  useEffect(() => {
    const observer = new ResizeObserver(toEnd);
    for (const observed of [outer.current, outer.current?.firstElementChild]) if (observed) observer.observe(observed);
    return () => observer.disconnect();
  }, []);
  useSignalEffect(() => {
    if (revealed.value === undefined) return focusRequests.value > 0 ? follow() : undefined;
    const top =
      families
        .peek()
        .get(undefined)
        ?.findLastIndex((entry) => entry.peek().id <= (revealed.peek() ?? 0)) ?? 0;
    pinned.value = Math.max(0, top - PAGE / 2);
  });
  const showEarlier = (): void => {
    pinned.value = Math.max(0, first - PAGE);
  };
  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) pinned.value = undefined;
    else if (scrollTop < lastTop.current) pinned.value = scrollTop < NEAR_START_PX ? Math.max(0, first - PAGE) : first;
    lastTop.current = scrollTop;
  };

  const isBlank = entries.value.every((entry) => entry.peek().type === "notice") && session?.live?.state !== "closed";
  return (
    <main
      ref={outer}
      class="scroller"
      tabIndex={0}
      aria-label="Transcript"
      onScroll={(event) => onScroll(event.currentTarget)}
    >
      <div class="transcript" role="log" aria-label="Conversation" aria-busy={session?.state === "works"}>
        {isBlank && !refusal && <Welcome session={session} />}
        {first > 0 && (
          <button type="button" class="secondary earlier" onClick={showEarlier}>
            Show Earlier
          </button>
        )}
        {own.slice(first).map((entry) => (
          <Item key={entry.peek().id} entry={entry} />
        ))}
        {refusal && (
          <Notice level="error" text={refusal}>
            <button type="button" class="secondary" onClick={run("openSettings")}>
              Open Settings
            </button>
            {refusal.includes("--accept-agent-config") && <OfferButton offer="reviewAgentConfig" />}
          </Notice>
        )}
        <Busy live={session?.live} />
      </div>
      {pinned.value !== undefined && (
        <button
          type="button"
          class="secondary to-end"
          aria-label="Go to the end"
          title="Go to the end"
          onClick={follow}
        >
          <Icon name="arrow-down" />
        </button>
      )}
    </main>
  );
}

function Busy({ live }: { live?: LiveView }): JSX.Element {
  const snapshot =
    live?.snapshot && `Taking a snapshot for undo: ${Math.floor((100 * live.snapshot.done) / live.snapshot.total)}%`;
  const busy = live && !live.waiting && (snapshot ?? BUSY_WORDS[live.state]);
  return (
    <div class="busy muted" role="status">
      {busy && <Icon name="loading" />}
      {live?.waiting ? "Waiting for your answer" : busy}
    </div>
  );
}
