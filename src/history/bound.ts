import { hostOf } from "../policy/subject";
import { cut } from "../text/words";
import { mask } from "./mask";
import type { DecisionRecord, Judgement } from "./record";

const MAX_TEXT = 4096;
const MAX_NAME = 256;
const MAX_LOCATIONS = 50;
const MAX_OPTIONS = 20;
const MAX_REACHES = 200;

/** The record as it is stored: bounded, with credentials masked, and its fields in the order that `scan` reads fastest. */
export function bound(record: DecisionRecord): DecisionRecord {
  const { gate, rule, selectedOptionId } = record;
  const locations = keep(record.locations, MAX_LOCATIONS, ({ inScope }) => !inScope);
  const options = keep(record.options, MAX_OPTIONS, ({ optionId }) => optionId === selectedOptionId);
  const lost = {
    locations: record.locations.length - locations.length,
    options: record.options.length - options.length,
  };
  const stored: DecisionRecord = {
    v: record.v,
    id: record.id,
    time: record.time,
    turn: record.turn ?? null,
    session: record.session,
    workspace: record.workspace,
    outcome: record.outcome,
    source: record.source,
    kind: record.kind,
    agent: record.agent,
    profile: record.profile,
    tool: record.tool && cut(record.tool, MAX_NAME),
    title: record.title && safe(record.title),
    command: record.command && safe(record.command),
    url: record.url && safe(record.url),
    locations: locations.map(({ path, realPath, inScope }) => ({
      path: cut(path, MAX_TEXT),
      realPath: realPath && cut(realPath, MAX_TEXT),
      inScope,
    })),
    reason: record.reason,
    detail: record.detail && safe(record.detail),
    rule: rule && { ...rule, command: rule.command && safe(rule.command), why: rule.why && safe(rule.why) },
    options: options.map(({ optionId, name, kind }) => ({
      optionId: cut(optionId, MAX_NAME),
      // Agents repeat the command in an option's name.
      name: safe(name, MAX_NAME),
      kind: cut(kind, MAX_NAME),
    })),
    selectedOptionId: selectedOptionId && cut(selectedOptionId, MAX_NAME),
    cwd: record.cwd && cut(record.cwd, MAX_TEXT),
    env: record.env?.slice(0, MAX_LOCATIONS).map((name) => cut(name, MAX_NAME)),
    agentVersion: record.agentVersion && cut(record.agentVersion, MAX_NAME),
    unverified: record.unverified,
    mode: record.mode && cut(record.mode, MAX_NAME),
    sandbox: record.sandbox,
    waitedMs: record.waitedMs,
    gate,
    cut: lost.locations + lost.options > 0 ? lost : undefined,
  };
  if (gate && !keepsFacts(record, stored)) stored.gate = withoutParts(gate, stored);
  return stored;
}

function keepsFacts({ command, tool, url, gate }: DecisionRecord, stored: DecisionRecord): boolean {
  const sameHost = url === stored.url || hostOf(url ?? "") === hostOf(stored.url ?? "");
  const isShort = (gate?.reaches?.length ?? 0) <= MAX_REACHES;
  return command === stored.command && tool === stored.tool && sameHost && isShort && !stored.cut;
}

/** These repeat the command in pieces, in which a credential would not be recognised. */
function withoutParts(gate: Judgement, { cut: lost }: DecisionRecord): Judgement {
  return { ...gate, why: undefined, reaches: undefined, writes: lost ? undefined : gate.writes, partial: true };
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
