import type { JSX } from "preact";
import type { Suggested } from "../../history/suggest";
import { describeRule } from "../../policy/rule";
import { visible } from "../../text/visible";
import { count } from "../../text/words";
import { post, surroundings } from "./store";

export function SuggestionList({ suggestions }: { suggestions: Suggested[] }): JSX.Element {
  return (
    <>
      <p class="empty">
        {suggestions.length > 0
          ? "Rules for what you approved again and again, and never rejected."
          : "Nothing to suggest. What you approve three times and never reject is offered here as a rule."}
      </p>
      <ul aria-label="Suggested rules">
        {suggestions.map((suggestion) => (
          <SuggestedRules key={JSON.stringify([suggestion.profile, suggestion.rules])} suggestion={suggestion} />
        ))}
      </ul>
    </>
  );
}

function SuggestedRules({ suggestion }: { suggestion: Suggested }): JSX.Element {
  const { label, rules, spared, profile, workspace } = suggestion;
  const where = surroundings.value?.workspaces.includes(workspace) ? "this workspace" : workspace;
  return (
    <li class="suggestion">
      <strong>Would have spared {count(spared, "prompt")}</strong>
      <pre class="command">{rules.map((rule) => visible(describeRule(rule))).join("\n")}</pre>
      <span class="muted">{visible(`${label}, under the profile ${profile}, in ${where}.`)}</span>
      <button
        type="button"
        class="secondary"
        // The second click of a double click may land on the rule that has moved up.
        onClick={(event) => event.detail <= 1 && post({ type: "accept", suggestion })}
      >
        Add Rule
      </button>
    </li>
  );
}
