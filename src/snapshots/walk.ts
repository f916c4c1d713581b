import { readFileSync, type Stats } from "node:fs";
import { join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { entriesOf } from "../workspace/folders";
import { statsAt } from "./look";

const BULK = new Set(["node_modules", "__pycache__", ".venv", ".hg", ".svn", ".jj", ".DS_Store"]);
/** Other editors keep these beside a file that is open. */
const EDITOR_LITTER = /^\..*\.sw[a-p]$|^\.#/;

export interface Walk {
  folders: readonly string[];
  /** Gatehouse's own state, which a workspace may hold. */
  state: string;
  /** Takes a path relative to its workspace folder. */
  isProtected(relative: string): boolean;
  /** True to follow the path, false to skip it, undefined to go by the ignore files. */
  decided(path: string): boolean | undefined;
  visit(path: string, stats: Stats): void;
  skip(path: string): void;
}

/** Reads its file only when a path has to be judged, which in most walks is never. */
type Rules = { prefix: string; file: string; matcher?: Ignore }[];

/** Visits all in the folders that is not ignored, protected files even so, and of `.git` only the hooks and the config. */
export function walk(given: Walk): void {
  const descend = (folder: string, prefix: string, outer: Rules): void => {
    const entries = entriesOf(folder);
    const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
    // A nested repository goes by its own ignore files alone.
    const inherited = has(".git") ? [{ prefix, file: join(folder, ".git", "info", "exclude") }] : outer;
    const rules = has(".gitignore") ? [...inherited, { prefix, file: join(folder, ".gitignore") }] : inherited;
    for (const entry of entries) {
      const { name } = entry;
      const [path, relative] = [folder + sep + name, prefix + name];
      if (name === ".git" && entry.isDirectory()) {
        visitGit(path, given);
        continue;
      }
      const ignored = (): boolean =>
        BULK.has(name) || EDITOR_LITTER.test(name) || isIgnored(rules, entry.isDirectory() ? `${relative}/` : relative);
      const follows =
        given.decided(path) ??
        (name === ".gitignore" || !ignored() || (!BULK.has(name) && given.isProtected(relative)));
      const stats = follows && path !== given.state && !given.folders.includes(path) ? statsAt(path) : undefined;
      if (stats) given.visit(path, stats);
      else if (!follows || name.includes("\uFFFD")) given.skip(path);
      if (stats?.isDirectory()) descend(path, `${relative}/`, rules);
    }
  };
  for (const folder of given.folders) descend(folder, "", []);
}

function visitGit(git: string, given: Walk): void {
  const hooks = entriesOf(join(git, "hooks")).flatMap(({ name }) =>
    name.endsWith(".sample") ? [] : join("hooks", name),
  );
  for (const path of ["config", ...hooks].map((name) => join(git, name))) {
    const stats = statsAt(path);
    if (stats && !stats.isDirectory()) given.visit(path, stats);
  }
}

/** The deepest ignore file that has a word on the path decides. */
function isIgnored(rules: Rules, relative: string): boolean {
  for (const rule of rules.toReversed()) {
    rule.matcher ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(
      statsAt(rule.file)?.isFile() ? readFileSync(rule.file, "utf8") : "",
    );
    const { ignored, unignored } = rule.matcher.test(relative.slice(rule.prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
