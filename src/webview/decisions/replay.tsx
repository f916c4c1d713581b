import type { JSX } from "preact";
import { replayWords, WOULD } from "../../text/replay-words";
import { visible } from "../../text/visible";
import { Icon } from "../icon";
import { RuleLine } from "../parts";
import { Decision } from "./decision";
import { More } from "./history";
import type { Replay } from "./messages";
import { ask, profiles } from "./store";

export function ProfileChoice(): JSX.Element {
  const { names = [], chosen } = profiles.value ?? {};
  return (
    <label class="profile">
      Under the profile
      <select value={chosen} onChange={(event) => ask({ profile: event.currentTarget.value })}>
        {names.map((name) => (
          <option key={name} value={name}>
            {visible(name)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function ReplayList({ replay: { changes, totals, replayed } }: { replay: Replay }): JSX.Element {
  return (
    <>
      <p class="empty" role="status">
        {replayWords(replayed, totals)}
      </p>
      <ol aria-label="Decisions that would change">
        {changes.map(({ record, replayed: now }) => (
          <Decision key={record.id} record={record}>
            <div class="would">
              <Icon name="arrow-right" /> <strong>{WOULD[now.outcome]}</strong> {visible(now.detail ?? "")}
            </div>
            <RuleLine rule={now.rule} />
          </Decision>
        ))}
      </ol>
      {Object.values(totals).reduce((sum, each) => sum + each, 0) > changes.length && <More />}
    </>
  );
}
