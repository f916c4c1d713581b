import { isChange, type Kind, type Location } from "./action";
import { Glob, globOf } from "./glob";
import type { Context } from "./profile";
import { BUILT_IN, PROTECTED, type Rule } from "./rule";
import { holds, inScope } from "./scope";
import { allCommands, type SimpleCommand } from "./shell/line";
import { couldBe, isCoveredBy, type Match, nameOf, type Pattern } from "./shell/match";
import { parseWords } from "./shell/parse";
import { hostOf, namesOf, type Place, placesOf, type Subject } from "./subject";

/** A rule with its fields ready to compare. All have the same shape, which keeps a loop over a thousand fast. */
interface Compiled {
  rule: Rule;
  tool: string | undefined;
  kinds: readonly Kind[] | undefined;
  glob: Glob | undefined;
  command: string | undefined;
  pattern: Pattern | undefined;
  /** The pattern's program, as it is and in lower case. */
  programs: string[];
  host: string | undefined;
}

interface RuleSet {
  allows: Compiled[];
  /** The deny rules, then the ask rules. */
  guards: Compiled[];
}

const ruleSets = new WeakMap<Context["profile"], RuleSet>();
const compiledRules = new WeakMap<Rule, Compiled>();

/** The strictest ask or deny rule that applies. A deny rule that only may apply, asks. */
export function findGuard(subject: Subject, context: Context): { decision: "ask" | "deny"; rule: Rule } | undefined {
  let asks: Rule | undefined;
  for (const compiled of rulesOf(context).guards) {
    const match = guards(compiled, subject);
    if (match === "yes" && compiled.rule.decision === "deny") return { decision: "deny", rule: compiled.rule };
    if (match !== "no") asks ??= compiled.rule;
  }
  return asks && { decision: "ask", rule: asks };
}

/** Whether a path rule guards the file against this kind of action. */
export function isGuarded(location: Location, kind: Kind, context: Context): boolean {
  const places = namesOf(location, "", context.scope);
  const applies = (compiled: Compiled): boolean =>
    compiled.kinds?.includes(kind) !== false && hasPlace(compiled, places);
  return rulesOf(context).guards.some(applies);
}

export function isProtected(realPath: string, context: Context): boolean {
  return holdsProtected(placesOf(realPath, context.scope.workspace), context);
}

function holdsProtected(places: Place[], context: Context): boolean {
  return rulesOf(context).guards.some((guard) => guard.rule.origin === PROTECTED && hasPlace(guard, places));
}

/** An allow rule that covers the action. Where a line needs several, one of the user's own is named first. */
export function findAllow(subject: Subject, context: Context): Rule | undefined {
  const { action } = subject;
  if (whyUncovered(subject, context) !== undefined) return undefined;
  const candidates = rulesOf(context).allows.filter((compiled) => allows(compiled, subject));
  const whole = candidates.find(
    ({ command, rule }) => command === undefined || (rule.exact && command === action.command),
  );
  if (whole || !action.line || action.line.foreign) return whole?.rule;
  const used = action.line.commands.map((command) => cover(command, candidates));
  return used.includes(undefined) ? undefined : (used.find((rule) => rule?.origin !== BUILT_IN) ?? used[0]);
}

/** The line's commands that no allow rule covers. */
export function uncoveredCommands(subject: Subject, context: Context): SimpleCommand[] {
  const candidates = rulesOf(context).allows.filter((compiled) => allows(compiled, subject));
  return subject.action.line?.commands.filter((command) => !cover(command, candidates)) ?? [];
}

/** Why no allow rule can cover the action's command, if so. */
export function whyUncovered({ action, reached }: Subject, context: Context): string | undefined {
  const { line, reaches = [] } = action;
  if (!line) return undefined;
  if (action.assigns) return "it sets a variable";
  if (line.foreign) return undefined;
  if (line.opaque) return line.opaque;
  if (allCommands(line.commands).some(({ where }) => where === null)) return "its working folder cannot be told";
  const outside = reaches.find(({ realPath }) => !inScope(realPath, "read", context.profile, context.scope));
  if (outside)
    return outside.realPath === null
      ? `what ${outside.path} reaches cannot be told`
      : `${outside.path} is out of scope`;
  return holdsProtected(reached, context) ? "it names a protected file" : undefined;
}

function cover(command: SimpleCommand, candidates: Compiled[]): Rule | undefined {
  return candidates.find(({ pattern }) => {
    if (!pattern || !isCoveredBy(command, pattern)) return false;
    // Allowing a wrapper allows nothing behind it, unless the rule goes on to name that too.
    return pattern.words.length > command.innerAt || command.inner.every((inner) => cover(inner, candidates));
  })?.rule;
}

/** Every field but the command's words. */
function allows(compiled: Compiled, { action, tool, hosts, programs, ignoreCase, targets }: Subject): boolean {
  const { glob, host, command, kinds, rule } = compiled;
  if (compiled.tool !== undefined && compiled.tool !== tool) return false;
  if (kinds && !kinds.includes(action.kind)) return false;
  if (command !== undefined) {
    const occurs = command === action.command || programs.has(compiled.programs[Number(ignoreCase)] as string);
    if (action.kind !== "execute" || !occurs) return false;
  } else if (action.line && (host !== undefined || (action.kind === "edit" && compiled.tool === undefined)))
    return false;
  if (host !== undefined && !(hosts.length > 0 && hosts.every((each) => isHost(host, each)))) return false;
  if (!glob) return rule.workspace === undefined || holds(rule.workspace, action.cwd);
  if (action.line || action.kind === "execute" || action.kind === "fetch" || action.locations.length === 0)
    return false;
  return targets.every((places) => hasPlace(compiled, places));
}

function guards(compiled: Compiled, subject: Subject): Match {
  const { action, hosts } = subject;
  const { glob, host, kinds } = compiled;
  if (compiled.tool !== undefined && compiled.tool !== subject.tool) return "no";
  const ofKind = !kinds || kinds.includes(action.kind) || (action.line !== undefined && kinds.includes("execute"));
  if (glob) {
    // A command's arguments count as read.
    const reached = (ofKind || (action.line && kinds?.includes("read"))) && hasPlace(compiled, subject.reached);
    const sweeps =
      isChange(action.kind) && action.kind !== "edit" && subject.places.some((place) => glob.passesThrough(place));
    if (!reached && !(ofKind && (sweeps || hasPlace(compiled, subject.places)))) return "no";
  } else if (!ofKind) return "no";
  let match = compiled.command === undefined ? "yes" : guardsCommand(compiled, subject);
  if (match !== "no" && host !== undefined && !hosts.some((each) => isHost(host, each))) {
    match = hosts.includes(null) || (action.kind === "fetch" && hosts.length === 0) ? "maybe" : "no";
  }
  return match;
}

function guardsCommand({ command, pattern, programs }: Compiled, subject: Subject): Match {
  const { line, kind } = subject.action;
  if (!line) return kind === "execute" ? "maybe" : "no";
  if (command === subject.action.command) return "yes";
  const same = pattern && subject.programs.get(programs[Number(subject.ignoreCase)] as string);
  const matches = same?.map(({ words }) => couldBe(words, pattern as Pattern));
  if (matches?.includes("yes")) return "yes";
  return matches?.includes("maybe") || line.incomplete || line.foreign ? "maybe" : "no";
}

function hasPlace({ glob, rule }: Compiled, places: readonly Place[]): boolean {
  for (const place of places) {
    if (!glob?.matches(place) || (rule.workspace !== undefined && rule.workspace !== place.folder)) continue;
    if (!rule.except?.some((pattern) => globOf(pattern).matches(place))) return true;
  }
  return false;
}

function isHost(pattern: string, host: string | null): boolean {
  return host !== null && (pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern);
}

function rulesOf({ profile }: Context): RuleSet {
  let set = ruleSets.get(profile);
  if (!set) {
    const deciding = (decision: Rule["decision"]): Compiled[] =>
      profile.rules.filter((rule) => rule.decision === decision).map(compileOnce);
    set = { allows: deciding("allow"), guards: [...deciding("deny"), ...deciding("ask")] };
    ruleSets.set(profile, set);
  }
  return set;
}

/** Profiles that are tried with a rule more share all the others. */
function compileOnce(rule: Rule): Compiled {
  const known = compiledRules.get(rule) ?? compile(rule);
  compiledRules.set(rule, known);
  return known;
}

function compile(rule: Rule): Compiled {
  const words = rule.command === undefined ? undefined : parseWords(rule.command);
  return {
    rule,
    tool: rule.tool?.toLowerCase(),
    kinds: rule.kind === undefined ? undefined : [rule.kind].flat(),
    glob: rule.path === undefined ? undefined : new Glob(rule.path, rule.decision !== "allow"),
    command: rule.command,
    pattern: words && { words, exact: rule.exact, unless: rule.unless },
    programs: [false, true].map((ignoreCase) => nameOf(words?.[0] ?? "", ignoreCase)),
    host: rule.host?.replace(/[^*.].*/, (name) => hostOf(name) ?? name),
  };
}
