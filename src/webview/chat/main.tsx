import type { Signal } from "@preact/signals";
import { type ComponentChildren, type JSX, render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Entry, NoticeEntry, Offer, SessionState } from "../../session/entry";
import { inert } from "../../text/visible";
import { Icon } from "../parts";
import { ChangesCard } from "./changes-card";
import { Composer } from "./composer";
import { GrantButton } from "./grant-button";
import { Markdown } from "./markdown";
import { entries, post, run, status } from "./store";
import { ToolCard } from "./tool-card";
import { Blocked, Welcome } from "./welcome";
import "./chat.css";

const NEAR_END_PX = 24;
const BUSY_WORDS: Partial<Record<SessionState, string>> = {
  starting: "Starting…",
  working: "Working…",
  stopping: "Finishing…",
};

const OFFERS: Record<Offer, string> = {
  restart: "Restart Agent",
  showLog: "Show Log",
  install: "Install…",
  logIn: "Log In…",
  setKey: "Set API Key…",
  probe: "Probe…",
  startUnverified: "Start Unverified",
  reviewAgentConfig: "Review Config…",
};

function Chat(): JSX.Element | null {
  const follows = useRef(true);
  if (!status.value) return null;
  const { blocker, refusal, session, waiting } = status.value;
  if (blocker) return <Blocked blocker={blocker} />;
  const snapshot =
    session?.snapshot &&
    `Taking a snapshot for undo: ${Math.floor((100 * session.snapshot.done) / session.snapshot.total)}%`;
  const busy = session && !waiting && (snapshot ?? BUSY_WORDS[session.state]);
  return (
    <>
      <Scroller follows={follows}>
        {entries.value.every((entry) => entry.peek().type === "notice") && session?.state !== "closed" && !refusal && (
          <Welcome session={session} />
        )}
        {entries.value.map((entry, index) => (
          <Item key={index} entry={entry} workspace={session?.workspace ?? ""} />
        ))}
        {refusal && (
          <Notice level="error" text={refusal}>
            <button type="button" class="secondary" onClick={run("openSettings")}>
              Open Settings
            </button>
            {refusal.includes("--accept-agent-config") && (
              <button type="button" class="secondary" onClick={run("reviewAgentConfig")}>
                {OFFERS.reviewAgentConfig}
              </button>
            )}
          </Notice>
        )}
        <div class="busy muted" role="status">
          {busy && <Icon name="loading codicon-modifier-spin" />}
          {waiting ? "Waiting for your answer" : busy}
        </div>
      </Scroller>
      <Composer session={session} onSend={() => (follows.current = true)} />
    </>
  );
}

/** Stays at the end as the content grows, unless the user has scrolled up. */
function Scroller({ follows, children }: { follows: { current: boolean }; children: ComponentChildren }): JSX.Element {
  const outer = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  useEffect(() => {
    const element = outer.current as HTMLElement;
    const observer = new ResizeObserver(() => {
      if (follows.current) element.scrollTop = element.scrollHeight;
    });
    for (const observed of [element, ...element.children]) observer.observe(observed);
    return () => observer.disconnect();
  }, [follows]);
  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) follows.current = true;
    else if (scrollTop < lastTop.current) follows.current = false;
    lastTop.current = scrollTop;
  };
  return (
    <main ref={outer} class="scroller" onScroll={(event) => onScroll(event.currentTarget)}>
      <div class="transcript" role="log" aria-label="Conversation">
        {children}
      </div>
    </main>
  );
}

function Item({ entry: { value: entry }, workspace }: { entry: Signal<Entry>; workspace: string }): JSX.Element {
  switch (entry.type) {
    case "user":
      return <div class="user">{entry.text}</div>;
    case "agent":
      return <Markdown text={entry.text} />;
    case "thought":
      return (
        <details class="muted">
          <summary>Thinking</summary>
          <Markdown text={entry.text} />
        </details>
      );
    case "tool":
      return <ToolCard entry={entry} workspace={workspace} />;
    case "changes":
      return <ChangesCard entry={entry} workspace={workspace} />;
    case "notice":
      return (
        <Notice level={entry.level} text={entry.text}>
          {entry.grants.map((grant) => (
            <GrantButton key={grant.value} grant={grant} workspace={workspace} />
          ))}
          {entry.offers.map((offer) => (
            <button key={offer} type="button" class="secondary" onClick={run(offer)}>
              {OFFERS[offer]}
            </button>
          ))}
        </Notice>
      );
  }
}

function Notice({
  level,
  text,
  children,
}: Pick<NoticeEntry, "level" | "text"> & { children: ComponentChildren }): JSX.Element {
  return (
    <div class={`notice ${level}`} role={level === "error" ? "alert" : undefined}>
      <Icon name={level} />
      <div>
        <div class="verbatim">{inert(text)}</div>
        <div class="buttons">{children}</div>
      </div>
    </div>
  );
}

render(<Chat />, document.getElementById("root") as HTMLElement);
post({ type: "ready" });
