// The parts of `gatehouse history` that need the gate and the settings.
import { History } from "../history/query";
import { type Replayed, replay } from "../history/replay";
import { suggestFromHistory } from "../history/suggest";
import { citeRule } from "../policy/rule";
import { describeStep } from "../policy/steps";
import { explainDecision } from "../session/explain";
import { replayContexts } from "../session/replay-context";
import { resolveProfile } from "../settings/profiles";
import { CAUSE_WORDS, describeChange } from "../text/change-words";
import { replayWords, WOULD } from "../text/replay-words";
import { visible } from "../text/visible";
import { count, shortPath } from "../text/words";
import type { Annotate, HistoryOptions } from "./history";
import { printJson } from "./output";
import { readSettings } from "./setup";

interface Judging {
  annotate: Annotate;
  /** Of a replay, as far as it has come. */
  summary(): string | undefined;
  suggest(workspace: readonly string[] | undefined): void;
}

export async function judging(
  { settings: file, replay: profile, explain, json }: HistoryOptions,
  state: string,
): Promise<Judging> {
  const settings = await readSettings(file);
  if (profile !== undefined) resolveProfile(profile, settings, []);
  const contextFor = replayContexts({ settings, folders: [], overrides: [], fallbackProfile: "deny" }, state);
  const totals: Partial<Record<Replayed["outcome"], number>> = {};
  let replayed = 0;
  return {
    annotate(record) {
      const now = profile === undefined ? undefined : replay(record, profile, contextFor);
      if (record.gate) replayed++;
      if (profile !== undefined && !now) return undefined;
      if (now) totals[now.outcome] = (totals[now.outcome] ?? 0) + 1;
      const explanation = explain ? explainDecision(record, state) : undefined;
      const { steps = [], facts = [], files = [] } = explanation ?? {};
      const lines = [
        ...steps.map(describeStep),
        ...facts.map(({ label, value }) => `${label}: ${value}`),
        ...files.map(
          (change) =>
            `Changed: ${shortPath(change.path, record.workspace)}  ${describeChange(change)}  ${CAUSE_WORDS[change.cause]}`,
        ),
        ...(now
          ? [["→", WOULD[now.outcome], now.detail, now.reason && `[${now.reason}]`].filter(Boolean).join(" ")]
          : []),
        ...(now?.rule ? [`  Rule: ${citeRule(now.rule)}`] : []),
      ];
      return { fields: { replay: now, explanation }, lines: lines.map((line) => `  ${line}`) };
    },
    summary: () => (profile === undefined ? undefined : replayWords(replayed, totals)),
    suggest(workspace) {
      const suggestions = suggestFromHistory(new History(state), workspace, contextFor);
      for (const suggestion of suggestions) {
        const { spared, profile: name, rules } = suggestion;
        const lines = [
          `Would have spared ${count(spared, "prompt")}. Add to gatehouse.profiles.${name}.rules:`,
          ...rules.map((rule) => `  ${JSON.stringify(rule)}`),
        ];
        if (json) printJson({ type: "suggestion", ...suggestion });
        else process.stdout.write(`${lines.map(visible).join("\n")}\n\n`);
      }
      if (suggestions.length === 0 && !json) process.stderr.write("gatehouse: Nothing to suggest.\n");
    },
  };
}
