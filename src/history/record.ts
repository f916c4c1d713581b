import type { Kind, Option, Source } from "../policy/action";
import type { Rule } from "../policy/rule";
import type { JudgedLocation } from "../policy/steps";
import { cut } from "../text/words";
import { mask } from "./mask";

export const OUTCOMES = ["allowed", "denied", "cancelled", "unapproved"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** One line of the history. docs/records.md describes the format. */
export interface DecisionRecord {
  v: 1;
  id: string;
  time: string;
  agent: string;
  agentVersion?: string;
  /** The agent was not known to ask. */
  unverified?: true;
  profile: string;
  workspace: string;
  session: string;
  turn: string | null;
  source: Source | "disk";
  tool: string | null;
  kind: Kind;
  title?: string;
  command?: string;
  /** The names of the environment variables that came with the command. */
  env?: string[];
  cwd: string;
  url?: string;
  locations: JudgedLocation[];
  options: Option[];
  selectedOptionId: string | null;
  outcome: Outcome;
  reason: string;
  rule: Rule | null;
  /** The cause, where the reason is an error. */
  detail?: string;
  /** How many items each list lost to the bounds. */
  cut?: { locations: number; options: number };
}

const MAX_TEXT = 4096;
const MAX_NAME = 256;
const MAX_LOCATIONS = 50;
const MAX_OPTIONS = 20;

/** The record as it is stored: bounded, and with credentials masked. */
export function bound(record: DecisionRecord): DecisionRecord {
  const selected = (option: Option): boolean => option.optionId === record.selectedOptionId;
  const locations = keep(record.locations, MAX_LOCATIONS, (location) => !location.inScope);
  const options = keep(record.options, MAX_OPTIONS, selected);
  const lost = {
    locations: record.locations.length - locations.length,
    options: record.options.length - options.length,
  };
  return {
    ...record,
    agentVersion: record.agentVersion && cut(record.agentVersion, MAX_NAME),
    tool: record.tool && cut(record.tool, MAX_NAME),
    title: record.title && safe(record.title),
    command: record.command && safe(record.command),
    cwd: cut(record.cwd, MAX_TEXT),
    url: record.url && safe(record.url),
    env: record.env?.slice(0, MAX_LOCATIONS).map((name) => cut(name, MAX_NAME)),
    rule: record.rule && {
      ...record.rule,
      command: record.rule.command && safe(record.rule.command),
      why: record.rule.why && safe(record.rule.why),
    },
    detail: record.detail && safe(record.detail),
    locations: locations.map(({ path, realPath, inScope }) => ({
      path: cut(path, MAX_TEXT),
      realPath: realPath && cut(realPath, MAX_TEXT),
      inScope,
    })),
    options: options.map(({ optionId, name, kind }) => ({
      optionId: cut(optionId, MAX_NAME),
      // Agents repeat the command in an option's name.
      name: safe(name, MAX_NAME),
      kind: cut(kind, MAX_NAME),
    })),
    selectedOptionId: record.selectedOptionId && cut(record.selectedOptionId, MAX_NAME),
    cut: lost.locations + lost.options > 0 ? lost : undefined,
  };
}

function safe(text: string, limit = MAX_TEXT): string {
  // Masking reads on past the cut, to recognise a credential that the cut would split.
  const read = text.slice(0, limit + 1024);
  return cut(mask(read), limit, text.length - read.length);
}

/** Of a list that is too long, the items that explain the outcome stay. */
function keep<T>(items: T[], limit: number, explains: (item: T) => boolean): T[] {
  if (items.length <= limit) return items;
  return [...items.filter(explains), ...items.filter((item) => !explains(item))].slice(0, limit);
}
