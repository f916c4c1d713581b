import type { JSX } from "preact";
import type { Blocker, ChatCommand, SessionView } from "./messages";
import { Notice, OfferButton } from "./notice";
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

function Step({
  command,
  label,
  secondary,
}: {
  command: ChatCommand;
  label: string;
  secondary?: boolean;
}): JSX.Element {
  return (
    <button type="button" class={secondary ? "secondary" : undefined} onClick={run(command)}>
      {label}
    </button>
  );
}

export function Blocked({ blocker }: { blocker: Blocker }): JSX.Element {
  const { text, ...step } = BLOCKERS[blocker];
  return (
    <main class="welcome">
      <p>{text}</p>
      <Step {...step} />
    </main>
  );
}

export function Welcome({ session }: { session?: SessionView }): JSX.Element {
  if (session) {
    return (
      <div class="welcome muted">
        <p>
          New session with {session.label}. {session.live?.profile.description}
        </p>
      </div>
    );
  }
  return (
    <div class="welcome">
      <p>Run a coding agent behind one permission gate. The demo needs no account, and asks to edit one file.</p>
      <Step command="tryDemo" label="Try the Demo" />
      <Step command="addAgent" label="Add Agent…" secondary />
      <Step command="newSession" label="New Session" secondary />
      <button type="button" class="link" onClick={run("showWalkthrough")}>
        Open the walkthrough
      </button>
    </div>
  );
}

export function ReadOnly({ reason }: { reason: string }): JSX.Element {
  return (
    <footer class="read-only">
      <Notice level="info" text={reason}>
        <Step command="newSession" label="New Session" secondary />
        <OfferButton offer="startAfresh" />
      </Notice>
    </footer>
  );
}
