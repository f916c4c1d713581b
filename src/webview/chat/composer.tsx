import { useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Icon } from "../parts";
import type { SessionView } from "./messages";
import { draft, focusRequests, post, run } from "./store";

export function Composer({ session, onSend }: { session?: SessionView; onSend: () => void }): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  const working = session?.state === "working";
  useSignalEffect(() => {
    if (focusRequests.value > 0 || document.hasFocus()) box.current?.focus();
  });

  const send = (): void => {
    if (working || draft.value.trim() === "") return;
    post({ type: "send", text: draft.value });
    draft.value = "";
    onSend();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  };
  const onInput = (text: string): void => {
    draft.value = text;
    post({ type: "typing" });
  };

  return (
    <footer class="composer">
      <textarea
        ref={box}
        aria-label="Message"
        placeholder={session ? `Message ${session.agent}` : "Message an agent"}
        value={draft.value}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="bar">
        <div class="marks">
          <button
            type="button"
            class="quiet"
            title="Start a new session with another agent"
            onClick={run("newSessionWith")}
          >
            <Icon name="hubot" />
            <span>
              {session?.agent ?? "Choose Agent"}
              {session?.mark && ` (${session.mark})`}
            </span>
          </button>
          {session && <ProfileMark profile={session.profile} />}
          {session && <SandboxMark sandbox={session.sandbox} />}
        </div>
        {working ? (
          <button key="stop" type="button" class="secondary" onClick={() => post({ type: "stop" })}>
            <Icon name="debug-stop" />
            Stop
          </button>
        ) : (
          <button
            key="send"
            type="button"
            class="quiet"
            aria-label="Send"
            title="Send (Enter)"
            disabled={!draft.value.trim()}
            onClick={send}
          >
            <Icon name="send" />
          </button>
        )}
      </div>
    </footer>
  );
}

const SANDBOX_WORDS = {
  "read-only": "Sandboxed: the workspace is read-only.",
  narrowed: "Sandboxed: only the folders around the profile's paths can be written.",
  writable: "Sandboxed: the workspace can be written.",
  off: "Not sandboxed.",
};

function SandboxMark({ sandbox: { state, why = "", stale } }: Pick<SessionView, "sandbox">): JSX.Element {
  const words =
    `${SANDBOX_WORDS[state]} ${why}${stale ? "The changed profile applies to it when the agent is next started." : ""}`.trim();
  return (
    <span class={state === "off" || stale ? "sandbox alert" : "sandbox"} role="img" aria-label={words} title={words}>
      <Icon name={state === "off" ? "unlock" : "lock"} />
      {state === "off" ? "not sandboxed" : stale && "as before"}
    </span>
  );
}

function ProfileMark({ profile }: Pick<SessionView, "profile">): JSX.Element {
  const { name, policy, ceiling, paths } = profile;
  const details = [
    `Profile: ${name}`,
    `Policy: ${policy}`,
    `Ceiling: ${ceiling}`,
    ...paths.map((globs) => `Changes only in: ${globs}`),
  ];
  const limits = [...(ceiling === "unrestricted" ? [] : [ceiling]), ...paths];
  return (
    <button
      type="button"
      class="quiet profile"
      title={details.join("\n")}
      aria-label={details.join(". ")}
      onClick={run("chooseProfile")}
    >
      <Icon name="shield" />
      <span>{[name, ...limits].join(" · ")}</span>
    </button>
  );
}
