import { type JSX, render } from "preact";
import { Filters } from "./filters";
import { HistoryList } from "./history";
import { TABS, type Tab } from "./messages";
import { ProfileChoice, ReplayList } from "./replay";
import { ask, error, isSearching, post, query, result, surroundings } from "./store";
import { SuggestionList } from "./suggest";
import "./decisions.css";

const TAB_NAMES: Record<Tab, string> = { history: "History", replay: "Replay", suggest: "Suggestions" };

function Decisions(): JSX.Element | null {
  if (!surroundings.value) return null;
  const { tab } = query.value;
  const shown = result.value?.tab === tab && !error.value ? result.value : undefined;
  return (
    <>
      <header class="controls">
        <nav aria-label="Decisions">
          {TABS.map((each) => (
            <button key={each} type="button" aria-current={each === tab} onClick={() => ask({ tab: each })}>
              {TAB_NAMES[each]}
            </button>
          ))}
        </nav>
        {tab !== "suggest" && <Filters />}
        {tab === "replay" && <ProfileChoice />}
      </header>
      <main aria-busy={isSearching.value}>
        {error.value && (
          <p class="empty verbatim" role="alert">
            {error.value}
          </p>
        )}
        {shown?.tab === "history" && <HistoryList found={shown} />}
        {shown?.tab === "replay" && <ReplayList replay={shown} />}
        {shown?.tab === "suggest" && <SuggestionList suggestions={shown.suggestions} />}
      </main>
    </>
  );
}

render(<Decisions />, document.getElementById("root") as HTMLElement);
post({ type: "ready" });
