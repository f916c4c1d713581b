import { type Action, KINDS, type Kind } from "../policy/action";
import { joinWords } from "../policy/shell/quote";

export interface Diff {
  path: string;
  oldText: string | null;
  newText: string;
}

export type Fields = Record<string, unknown>;

/** What an agent says about a tool call, in one message or merged over several. None of it is known to be true. */
export interface Claim {
  id: string;
  name?: string;
  title?: string;
  kind?: string;
  status?: string;
  /** An item that names no path is an empty string, which is never in scope. */
  locations?: string[];
  diffs?: Diff[];
  output?: string;
  images?: { mimeType: string; data: string }[];
  /** More output, to go after what came before. */
  moreOutput?: string;
  /** The lent terminals whose output belongs to it. */
  terminals?: string[];
  input?: Fields;
  meta?: Fields;
}

export interface ToolCall extends Claim {
  /** The call as it was first announced. */
  first: Claim;
}

/** What the gate needs from a tool call. The paths are not yet resolved. */
export interface Facts extends Pick<Action, "tool" | "kind" | "alsoKinds" | "title" | "command" | "url"> {
  /** For an agent that sends its changes in a form of its own. */
  diffs?: Diff[];
  cwd?: string;
  paths: string[];
  /** Whether the command is for a shell that we do not parse. By default, it is on Windows. */
  foreignShell?: boolean;
  /** Environment variables that come with the command. */
  env?: Record<string, string>;
}

const MAX_STREAMED = 100_000;
const PATH_KEYS = ["path", "file_path", "filePath", "filepath", "fileName"];
const MOVE_KEYS = ["source", "destination", "from", "to", "old_path", "new_path", "oldPath", "newPath"];
const FILE_KINDS: readonly Kind[] = ["read", "search", "edit", "delete", "move"];

/** A later value replaces an earlier one, but an empty value erases nothing. */
export function mergeClaim(call: ToolCall | undefined, claim: Claim): ToolCall {
  const merged: ToolCall = fill(call ? { ...call } : { id: claim.id, first: claim }, claim);
  if (claim.moreOutput) merged.output = `${call?.output ?? ""}${claim.moreOutput}`.slice(-MAX_STREAMED);
  merged.input = fill({ ...call?.input }, claim.input);
  merged.meta = fill({ ...call?.meta }, claim.meta);
  return merged;
}

/** Reads a tool call by the protocol alone. Guessing belongs in the adapter of an agent that is known. */
export function factsOf(call: ToolCall): Facts {
  const { input = {}, diffs = [] } = call;
  const declared = KINDS.find((kind) => kind === call.kind) ?? "other";
  const kind = diffs.length > 0 ? "edit" : declared;
  const keys = [...(FILE_KINDS.includes(kind) ? PATH_KEYS : []), ...(declared === "move" ? MOVE_KEYS : [])];
  const url = textOf(input.url);
  // To a file tool, `command` is a word such as "view".
  const runs = declared === "execute" || kind === "other";
  return {
    tool: call.name,
    kind,
    title: call.title,
    command: runs ? commandOf(input) : undefined,
    url,
    foreignShell:
      /powershell|pwsh|^cmd$/i.test(`${call.name ?? ""}`) ||
      /powershell|pwsh|cmd|fish/i.test(textOf(input.shell) ?? "") ||
      undefined,
    env: runs ? envOf(input.env) : undefined,
    cwd: textOf(input.cwd) ?? textOf(input.workdir),
    paths: [
      ...(call.locations ?? []),
      ...diffs.map(({ path }) => path),
      ...keys.filter((key) => key in input).flatMap((key) => pathsOf(input[key])),
      ...(url && /^file:/i.test(url) ? [url] : []),
    ],
  };
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function pathsOf(value: unknown): string[] {
  return [value ?? []].flat().map((path) => textOf(path) ?? "");
}

function commandOf({ command, args = [] }: Fields): string | undefined {
  if (isWords(command)) return joinWords(command);
  if (typeof command !== "string" || !isWords(args)) return undefined;
  return args.length > 0 ? joinWords([command, ...args]) : command;
}

function envOf(value: unknown): Record<string, string> | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  return Object.fromEntries(Object.entries(value).map(([name, text]) => [name, textOf(text) ?? JSON.stringify(text)]));
}

function isWords(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((word) => typeof word === "string");
}

function fill<T extends object>(target: T, fields: object = {}): T {
  for (const [key, value] of Object.entries(fields)) {
    const isEmpty =
      value === undefined || value === null || value === "" || (Array.isArray(value) && value.length === 0);
    if (!isEmpty && key !== "__proto__") (target as Fields)[key] = value;
  }
  return target;
}
