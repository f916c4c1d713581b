import type { JSX } from "preact";
import type { Blocker, ChatCommand, SessionView } from "./messages";
import { run } from "./store";

const BLOCKERS: Record<Blocker, { text: string; label: string; command: ChatCommand }> = {
  "no-folder": {
    text: "No folder is open. Gatehouse confines an agent to the workspace's folders, so it needs one to start.",
    label: "Open Folder",
    command: "openFolder",
  },
  untrusted: {
    text: "This workspace is not trusted. An agent reads a workspace's files and can run its code, so none starts here.",
    label: "Manage Workspace Trust",
    command: "manageTrust",
  },
};

export function Blocked({ blocker }: { blocker: Blocker }): JSX.Element {
  const { text, label, command } = BLOCKERS[blocker];
  return (
    <main class="welcome">
      <p>{text}</p>
      <button type="button" onClick={run(command)}>
        {label}
      </button>
    </main>
  );
}

export function Welcome({ session }: { session?: SessionView }): JSX.Element {
  if (session) {
    return (
      <div class="welcome muted">
        <p>
          New session with {session.agent}. {session.profile.description}
        </p>
      </div>
    );
  }
  return (
    <div class="welcome">
      <p>Run a coding agent behind one permission gate. New here? The Demo agent needs no account.</p>
      <button type="button" onClick={run("newSession")}>
        New Session
      </button>
      <p>
        <button type="button" class="secondary" onClick={run("addAgent")}>
          Add Agent…
        </button>
      </p>
    </div>
  );
}
