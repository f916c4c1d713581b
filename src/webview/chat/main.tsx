import { useSignal } from "@preact/signals";
import { type JSX, render } from "preact";
import { useEffect } from "preact/hooks";
import { Composer } from "./composer";
import { SessionBar, SessionList } from "./sessions";
import { post, shown, status } from "./store";
import { Transcript } from "./transcript";
import { Blocked, ReadOnly } from "./welcome";
import "./chat.css";

function Chat(): JSX.Element | null {
  const listing = useSignal(false);
  // The list stays until the chosen session has arrived, so that the one before it is not drawn again.
  useEffect(() => shown.subscribe((session) => session && (listing.value = false)), []);
  if (!status.value) return null;
  const { blocker, session, sessions } = status.value;
  if (blocker) return <Blocked blocker={blocker} />;
  const lists = listing.value && sessions.length > 0;
  return (
    <>
      {sessions.length > 0 && <SessionBar listing={listing} />}
      {lists ? <SessionList listing={listing} /> : <Transcript key={shown.value} />}
      {!lists && (session?.readOnly ? <ReadOnly reason={session.readOnly} /> : <Composer session={session} />)}
    </>
  );
}

render(<Chat />, document.getElementById("root") as HTMLElement);
post({ type: "ready" });
