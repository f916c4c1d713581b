import { stringify } from "csv-stringify/sync";
import { citeRule } from "../policy/rule";
import { jsonLine, visible } from "../text/visible";
import type { DecisionRecord } from "./record";

const COLUMNS = {
  time: ({ time }) => time,
  outcome: ({ outcome }) => outcome,
  reason: ({ reason }) => reason,
  agent: ({ agent }) => agent,
  profile: ({ profile }) => profile,
  workspace: ({ workspace }) => workspace,
  source: ({ source }) => source,
  kind: ({ kind }) => kind,
  tool: ({ tool }) => tool,
  title: ({ title }) => title,
  command: ({ command }) => command,
  url: ({ url }) => url,
  locations: ({ locations }) => locations.map(({ path, realPath }) => realPath ?? path).join(" | "),
  options: ({ options }) => options.map(({ name }) => name).join(" | "),
  selected: ({ options, selectedOptionId }) => options.find(({ optionId }) => optionId === selectedOptionId)?.name,
  rule: ({ rule }) => rule && citeRule(rule),
  detail: ({ detail }) => detail,
  waitedMs: ({ waitedMs }) => waitedMs,
  session: ({ session }) => session,
  turn: ({ turn }) => turn,
  id: ({ id }) => id,
} satisfies Record<string, (record: DecisionRecord) => string | number | null | undefined>;

/** Where a formula would start, also for a spreadsheet that splits at semicolons; and a cell that it would take for a value. */
const LIVE = /(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])|^(?=[\d\s.,:/%$eE()+-]*\d[\s%)]*$|\s*(?:true|false)\s*$)/gi;

export const FORMATS = {
  jsonl: { header: "", lines: (records: DecisionRecord[]) => records.map(jsonLine).join("") },
  csv: {
    header: stringify([Object.keys(COLUMNS)], { bom: true, record_delimiter: "windows" }),
    lines: (records: DecisionRecord[]) =>
      stringify(
        records.map((record) => Object.values(COLUMNS).map((column) => column(record))),
        {
          record_delimiter: "windows",
          quoted_string: true,
          cast: { string: (text) => visible(text).replace(LIVE, "'") },
        },
      ),
  },
};

export type Format = keyof typeof FORMATS;
