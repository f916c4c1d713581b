import { resolve } from "node:path";
import ms from "ms";
import type { Facet, Filter } from "../history/filter";
import { Refusal } from "../settings/refusal";
import { realPath } from "../workspace/real-path";

const MAX_SEARCH = 500;

export interface FilterOptions extends Pick<Filter, Exclude<Facet, "workspace">> {
  cwd?: string;
  since?: string;
  until?: string;
  file?: string;
  search?: string;
}

export function filterOf({
  outcome,
  kind,
  source,
  agent,
  session,
  cwd,
  since,
  until,
  file,
  search,
}: FilterOptions): Filter {
  if (search && search.length > MAX_SEARCH) throw new Refusal(`--search takes at most ${MAX_SEARCH} characters.`);
  const real = (path: string): string => realPath(resolve(cwd ?? "", path)) ?? path;
  return {
    outcome,
    kind,
    source,
    agent,
    session,
    workspace: cwd === undefined ? undefined : [real("")],
    since: timeOf("--since", since),
    until: timeOf("--until", until),
    file: file && real(file),
    text: search,
  };
}

function timeOf(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+ ?[smhdwy]$/.test(text)) return Date.now() - ms(text as ms.StringValue);
  // By itself, a date with no time of day would be read as UTC.
  const [, day, clock] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock ?? "00:00"}`);
  if (Number.isNaN(time) || !day || !new Date(day).toISOString().startsWith(day))
    throw new Refusal(`${flag} takes a time such as 2027-01-31 or 2027-01-31T14:00, or an age such as 2h or 7d.`);
  return time;
}
