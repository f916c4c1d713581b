import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { DecisionRecord } from "../../history/record";
import type { Step } from "../../policy/steps";
import { CAUSE_WORDS, describeChange } from "../../text/change-words";
import { visible } from "../../text/visible";
import { shortPath } from "../../text/words";
import { Icon, type IconName } from "../icon";
import type { RecordAction } from "./messages";
import { explanations, post, result, surroundings } from "./store";

const STEP_NAMES: Record<Step["step"], string> = {
  ceiling: "Ceiling",
  location: "Location",
  policy: "Policy and rules",
  option: "Option",
};
const STEP_ICONS: Record<Step["result"], IconName> = {
  passed: "check",
  failed: "close",
  asks: "question",
  "not reached": "dash",
};

export function Explained({ record }: { record: DecisionRecord }): JSX.Element | null {
  const { id, workspace, session, rule, tool, gate } = record;
  // What came of it may still change, so it is asked for again with each result.
  useEffect(() => post({ type: "record", action: "explain", record }), [result.value]);
  const explanation = explanations.value[id];
  if (!explanation) return null;
  const { steps, facts, files } = explanation;
  const link = (label: string, action: RecordAction): JSX.Element => (
    <button type="button" class="link" onClick={() => post({ type: "record", action, record })}>
      {label}
    </button>
  );
  return (
    <div class="explanation">
      {steps.length === 0 && <div class="muted">The gate never judged this.</div>}
      <ol class="steps" aria-label="The gate's steps">
        {steps.map(({ step, result: outcome, detail }) => (
          <li key={step} class={outcome === "not reached" ? "muted" : outcome}>
            <Icon name={STEP_ICONS[outcome]} label={outcome} />
            <div>
              <strong>{STEP_NAMES[step]}</strong>
              {(step === "location" ? detail.split(/(?<= scope); /) : [detail]).map((line, index) => (
                <div key={index}>
                  {visible(step === "location" ? shortPath(line, workspace) : line) || "not reached"}
                </div>
              ))}
            </div>
          </li>
        ))}
      </ol>
      <dl>
        {facts.map(({ label, value }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{visible(value)}</dd>
          </div>
        ))}
        {files.length > 0 && (
          <div>
            <dt>Changed</dt>
            <dd>
              {files.map((change) => (
                <div key={change.path}>
                  <button
                    type="button"
                    class="link path"
                    title="Show the diff"
                    onClick={() => post({ type: "diff", change, workspace })}
                  >
                    {visible(shortPath(change.path, workspace))}
                  </button>{" "}
                  <span class="muted">
                    {describeChange(change)} · {CAUSE_WORDS[change.cause]}
                  </span>
                </div>
              ))}
            </dd>
          </div>
        )}
      </dl>
      <div class="links">
        {surroundings.value?.sessions[session] !== undefined && link("Show in Chat", "showInChat")}
        {/^(gatehouse\.|allowedTools$)/.test(rule?.origin ?? "") && link("Show Rule", "showRule")}
        {gate && !gate.partial && link("Make a Rule…", "makeRule")}
        {tool && link("Copy Tool Name", "copyTool")}
        {link("Copy Record", "copyRecord")}
      </div>
    </div>
  );
}
