import { posix } from "node:path";
import type { Action } from "./action";
import { decide, partsOf } from "./decide";
import { literalGlob } from "./glob";
import type { Context } from "./profile";
import type { RuleFields } from "./rule";
import { uncoveredCommands } from "./rules";
import { programOf, type SimpleCommand } from "./shell/line";
import { joinWords } from "./shell/quote";
import { SHELLS } from "./shell/wrappers";
import { placesOf, subjectOf } from "./subject";

export interface Suggestion {
  label: string;
  rules: RuleFields[];
  /** The workspace folder that the rules' paths are relative to, if they have any. */
  folder?: string;
}

const set = (words: string): Set<string> => new Set(words.split(/\s+/));

/** With other arguments, each of these runs anything, or destroys something. Only the exact command is offered. */
const UNBOUNDED =
  set(`. awk bunx chgrp chmod chown cmd cp crontab curl dd del doas ed env eval exec find fish gawk install java kill
  killall ln lua mkfs mount mv nc node nodejs npx osascript perl php pipx pkill powershell pwsh py pypy python reboot rm rmdir
  rsync ruby rscript scp sed shred shutdown source sqlite ssh su sudo tar tclsh tee truncate ts-node tsx unlink uvx vim wget xargs`);
/** These do too many things to be allowed as a whole. */
const MULTI_TOOLS =
  set(`apt apt-get aws az brew bun bundle cargo composer conda deno docker dotnet gcloud gem gh git go gradle helm
  hg kubectl mvn npm pip pnpm podman poetry rustup svn systemctl terraform uv yarn`);
/** Subcommands that run what follows them, or destroy something. */
const UNBOUNDED_SUBCOMMANDS =
  set(`api apply bisect branch checkout clean config delete destroy dlx eval exec filter-branch kill prune
  publish push rebase remove reset restore rm rmi run stash submodule switch system uninstall unpublish volume x`);
const SCRIPT_RUNNERS = set("npm pnpm yarn bun");

/** The allow rules that would spare this question, narrowest first. Each has been tried on the action. */
export function suggestRules(action: Action, context: Context): Suggestion[] {
  return tried(candidatesFor(action, context), action, context);
}

/** The deny rules that would stop this action, narrowest first. */
export function suggestDenials(action: Action, context: Context): Suggestion[] {
  const bare = { ...context, profile: { ...context.profile, rules: [] } };
  const denials = candidatesFor(action, bare).map((candidate) => ({
    ...candidate,
    rules: candidate.rules.map((rule): RuleFields => ({ ...rule, decision: "deny" })),
  }));
  return tried(denials, action, context);
}

/** The suggestion's rules as they are saved: for one workspace alone. */
export function inWorkspace({ rules, folder }: Suggestion, workspace: string): RuleFields[] {
  return rules.map((rule) => ({ ...rule, workspace: (rule.path && folder) || workspace }));
}

export function withRules(context: Context, rules: readonly RuleFields[]): Context {
  const added = rules.map((rule) => ({ ...rule, origin: "" }));
  return { ...context, profile: { ...context.profile, rules: [...context.profile.rules, ...added] } };
}

function candidatesFor(action: Action, context: Context): Suggestion[] {
  const runs = action.command !== undefined || action.kind === "execute";
  const candidates = runs ? forCommand(action, context) : forOthers(action, context);
  return candidates.filter(
    ({ rules }, index) => candidates.findIndex((other) => sameRules(other.rules, rules)) === index,
  );
}

/** Those that bring about their decision, where the profile does not already. */
function tried(candidates: Suggestion[], action: Action, context: Context): Suggestion[] {
  const { decision } = decide(action, context);
  return candidates.filter(
    ({ rules }) =>
      rules[0]?.decision !== decision && decide(action, withRules(context, rules)).decision === rules[0]?.decision,
  );
}

function forCommand(action: Action, context: Context): Suggestion[] {
  const { line, command: text } = action;
  if (!line || line.foreign)
    return text ? [{ label: "This exact command", rules: [{ decision: "allow", command: text, exact: true }] }] : [];
  const commands = uncoveredCommands(subjectOf(action, context.scope), context);
  const writes = partsOf(action)
    .slice(1)
    .filter((part) => decide(part, context).decision !== "allow");
  const [files] = writes[0]
    ? forFiles({ ...writes[0], locations: writes.flatMap(({ locations }) => locations) }, context)
    : [];
  const at = (label: string, length: (command: SimpleCommand) => number | undefined): Suggestion => {
    const rules = commands.map((command): RuleFields => {
      const prefix = length(command);
      return {
        decision: "allow",
        command: joinWords(command.words.slice(0, prefix) as string[]),
        ...(prefix ? {} : { exact: true }),
      };
    });
    return { label, rules: [...rules, ...(files?.rules ?? [])], folder: files?.folder };
  };
  if (line.opaque) return [];
  return [
    at("This exact command", () => undefined),
    at("This subcommand, with any arguments", subcommandLength),
    at("This program, with any arguments", (command) =>
      isBounded(command) && !MULTI_TOOLS.has(nameOf(command)) ? 1 : subcommandLength(command),
    ),
  ];
}

function subcommandLength(command: SimpleCommand): number | undefined {
  const [, second, third] = command.words.map((word) => (/^[a-z][\w:-]*$/.test(word ?? "") ? word : undefined));
  if (!isBounded(command) || !second) return undefined;
  if (second === "run" && third && SCRIPT_RUNNERS.has(nameOf(command))) return 3;
  return UNBOUNDED_SUBCOMMANDS.has(second) ? undefined : 2;
}

function isBounded(command: SimpleCommand): boolean {
  return command.inner.length === 0 && !UNBOUNDED.has(nameOf(command)) && !SHELLS.has(nameOf(command));
}

/** `python3.12` is `python`, and `mkfs.ext4` is `mkfs`. */
function nameOf({ words }: SimpleCommand): string {
  return programOf(words[0] ?? "")
    .toLowerCase()
    .replace(/(?<=^mkfs)\..*|(?<=[a-z])[\d.]+$/, "");
}

function forOthers(action: Action, context: Context): Suggestion[] {
  const { tool, kind } = action;
  const [host] = subjectOf(action, context.scope).hosts;
  const isShell = /shell|bash|terminal|exec|cmd|command/i.test(tool ?? "");
  return [
    ...forFiles(action, context),
    ...(host ? [{ label: "This host", rules: [{ decision: "allow" as const, kind, host }] }] : []),
    ...(tool && !isShell ? [{ label: "This tool", rules: [{ decision: "allow" as const, kind, tool }] }] : []),
  ];
}

function forFiles({ kind, locations }: Action, { scope }: Context): Suggestion[] {
  const places = locations.flatMap(({ realPath }) => placesOf(realPath ?? "", scope.workspace).slice(0, 1));
  const folder = places[0]?.folder;
  if (places.some((place) => place.folder !== folder || place.text === "" || place.text.includes("\\"))) return [];
  const at = (label: string, glob: (path: string) => string): Suggestion => {
    const paths = [...new Set(places.map(({ text }) => glob(text)))];
    // One rule must match every location, so several paths become one glob.
    const path = paths.length > 1 ? `{${paths.join(",")}}` : paths[0];
    return { label, folder, rules: path === undefined ? [] : [{ decision: "allow", kind, path }] };
  };
  const inFolder = (path: string): string => (path.includes("/") ? `${literalGlob(posix.dirname(path))}/**` : "*");
  return [at(places.length > 1 ? "These files" : "This file", literalGlob), at("This folder", inFolder)];
}

function sameRules(first: RuleFields[], second: RuleFields[]): boolean {
  return JSON.stringify(first) === JSON.stringify(second);
}
