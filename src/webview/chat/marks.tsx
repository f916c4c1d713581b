import type { JSX } from "preact";
import { visible } from "../../text/visible";
import { Icon, type IconName } from "../icon";
import type { LiveView, SessionView } from "./messages";
import { post, run } from "./store";

const SANDBOX_WORDS = {
  "read-only": "Sandboxed: the workspace is read-only.",
  narrowed: "Sandboxed: only the folders around the profile's paths can be written.",
  writable: "Sandboxed: the workspace can be written.",
  off: "Not sandboxed.",
};

/** The pickers and signs under the message. */
export function Marks({ session }: { session?: SessionView }): JSX.Element {
  const live = session?.live;
  const agent = `${session?.label ?? "Choose Agent"}${live?.mark ? ` (${live.mark})` : ""}`;
  return (
    <div class="marks">
      <Picker
        icon="attach"
        label="Attach the selection, the file or its problems"
        onClick={() => post({ type: "attach" })}
      />
      <Picker
        icon="hubot"
        text={agent}
        label={`${agent}. Start a session with another agent`}
        onClick={run("newSessionWith")}
      />
      {live && <ProfileMark profile={live.profile} />}
      {live && <SandboxMark sandbox={live.sandbox} />}
      {live?.mode && (
        <Picker icon="compass" text={live.mode} label={`Mode: ${live.mode}`} onClick={run("chooseMode")} />
      )}
      {live?.model && (
        <Picker icon="chip" text={live.model} label={`Model: ${live.model}`} onClick={run("chooseModel")} />
      )}
      {live?.hasOptions && <Picker icon="settings" label="Options" onClick={run("chooseOption")} />}
      {live?.report.usage && <Usage usage={live.report.usage} />}
    </div>
  );
}

function Picker({
  icon,
  text,
  label,
  onClick,
  kind = "",
}: {
  icon: IconName;
  text?: string;
  label: string;
  onClick: () => void;
  kind?: string;
}): JSX.Element {
  return (
    <button type="button" class={`quiet ${kind}`} title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
      {text && <span>{visible(text)}</span>}
    </button>
  );
}

function ProfileMark({ profile: { name, policy, ceiling, paths } }: Pick<LiveView, "profile">): JSX.Element {
  const details = [
    `Profile: ${name}`,
    `Policy: ${policy}`,
    `Ceiling: ${ceiling}`,
    ...paths.map((globs) => `Changes only in: ${globs}`),
  ];
  const text = [name, ...(ceiling === "unrestricted" ? [] : [ceiling]), ...paths].join(" · ");
  return <Picker icon="shield" kind="profile" text={text} label={details.join("\n")} onClick={run("chooseProfile")} />;
}

function SandboxMark({ sandbox: { state, why = "", stale } }: Pick<LiveView, "sandbox">): JSX.Element {
  const words =
    `${SANDBOX_WORDS[state]} ${why}${stale ? "The changed profile applies to it when the agent is next started." : ""}`.trim();
  return (
    <span class={state === "off" || stale ? "sandbox alert" : "sandbox"} role="img" aria-label={words} title={words}>
      <Icon name={state === "off" ? "unlock" : "lock"} />
      {state === "off" ? "not sandboxed" : stale && "as before"}
    </span>
  );
}

function Usage({ usage: { used, size, cost } }: Required<Pick<LiveView["report"], "usage">>): JSX.Element {
  const price = cost ? ` · ${cost.amount.toFixed(2)} ${visible(cost.currency)}` : "";
  return (
    <span class="usage muted small" title={`${used.toLocaleString()} of ${size.toLocaleString()} tokens of context`}>
      {Math.round((100 * used) / (size || Infinity))}% of context{price}
    </span>
  );
}
