import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Action, Kind, Location } from "../policy/action";
import type { Context } from "../policy/profile";
import { isGuarded } from "../policy/rules";
import { inScope } from "../policy/scope";
import { allCommands, type Line, programOf, type SimpleCommand, type Where } from "../policy/shell/line";
import { isFlag } from "../policy/shell/match";
import { entriesOf } from "./folders";
import { locate } from "./locate";

const MAX_ARGUMENTS = 2000;
const MAX_ENTRIES = 20_000;
const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

/** Resolves what a line's words name on disk: the files that it redirects into, and all else that it may touch. */
export function resolveLine(line: Line, cwd: string, context: Context): Pick<Action, "writes" | "reaches"> {
  const find = (word: string, where: Where, kind: Kind): Location[] => {
    const path = /^[/~]/.test(word) || where === "." ? word : where && `${where}/${word}`;
    return path === null ? [] : locate([path], cwd, kind, context.scope);
  };
  const commands = allCommands(line.commands);
  const named = [
    ...commands.flatMap(({ words, where }) =>
      words
        .slice(1)
        .flatMap(pathsIn)
        .map((word) => ({ word, where })),
    ),
    ...line.redirects.flatMap(({ target, where, writes }) => (writes || !target ? [] : { word: target, where })),
  ];
  const implied = commands.flatMap((command) =>
    impliedBy(command, (word) => find(word, command.where, "read"), context),
  );
  return {
    // The bash reading of another shell's line is a guess, too weak to refuse on.
    writes: line.redirects
      .filter(({ writes }) => writes && !line.foreign)
      .map(({ target, where }) => (target ? find(target, where, "edit") : [])),
    reaches: [
      ...named.slice(0, MAX_ARGUMENTS).flatMap(({ word, where }) => find(word, where ?? ".", "read")),
      ...(named.length > MAX_ARGUMENTS ? [unknown("such a long list of arguments")] : []),
      ...implied,
    ],
  };
}

/** The first file below the folder that a rule guards, or an unknown place if there are too many to look at. */
export function guardedIn(folder: Location, kind: Kind, context: Context, withHidden = true): Location[] {
  if (!inScope(folder.realPath, "read", context.profile, context.scope)) return [];
  const folders = [folder.realPath as string];
  let seen = 0;
  for (const parent of folders) {
    for (const entry of entriesOf(parent)) {
      if (++seen > MAX_ENTRIES) return [unknown(folder.path)];
      if (!withHidden && entry.name.startsWith(".")) continue;
      const path = join(parent, entry.name);
      if (isGuarded({ path, realPath: path }, kind, context)) return [{ path, realPath: path }];
      if (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)) folders.push(path);
    }
  }
  return [];
}

/** Every part of a word that a program might take for a path: `-fFILE`, `--file=FILE`, `HEAD:FILE`, `@FILE`. */
function pathsIn(word: string | null): string[] {
  if (!word || word === "/dev/null" || /^(?!file:)[a-z][a-z\d+]*:\/\//i.test(word)) return [];
  const letters = /^-[a-zA-Z]{1,8}/.exec(word)?.[0].length ?? 1;
  const afterFlags = Array.from({ length: letters - 1 }, (_, index) => word.slice(index + 2));
  const parts = /\s/.test(word)
    ? [word.slice(word.indexOf("=") + 1)]
    : word.replace(/[a-z]+:\/\/(?!\/).*/i, "").split(/[=:@,]/);
  // No file has a name of over 255 bytes, so such a word is text, unless it could climb out before that name.
  const isText = (part: string): boolean =>
    !/^[/~]|\.\.\//.test(part) && part.split("/").some((name) => Buffer.byteLength(name) > 255);
  return [...new Set([word, ...afterFlags, ...parts])].filter((part) => part !== "" && part !== "--" && !isText(part));
}

/** What some commands that only look would reach without naming it. */
function impliedBy({ words }: SimpleCommand, find: (word: string) => Location[], context: Context): Location[] {
  const program = programOf(words[0] ?? "");
  const args = words.slice(1).filter((word) => word !== null);
  const has = (flags: string): boolean => flags.split(" ").some((flag) => args.some((word) => isFlag(word, flag)));
  if (program === "git")
    return find(".").some(({ realPath }) => realPath && isInBareRepository(realPath))
      ? [unknown("git in a bare repository")]
      : [];
  if (program !== "rg" && !(program === "grep" && has("-r -R -d --recursive --directories"))) return [];
  // The first operand may be the pattern. With no other, the search is of the working folder.
  const valued = program === "rg" ? /^-[^-]*[ABCdEgjMmrTt]$|^--[^=]+$/ : /^-[^-]*[ABCDdm]$|^--[^=]+$/;
  const operands = args.filter((word) => !word.startsWith("-"));
  const certain = args.filter((word, index) => !word.startsWith("-") && !valued.test(args[index - 1] ?? ""));
  const withHidden = program === "grep" || has("-u -. -g -t --hidden --unrestricted --glob --iglob --type");
  const roots = [...operands, ...(certain.length > 1 && !has("-e -f --regexp --file") ? [] : ["."])].flatMap(find);
  return roots.flatMap((root) => guardedIn(root, "read", context, withHidden));
}

/** Such a folder needs no `.git`, so an agent could write one, and its config names programs for git to run. */
function isInBareRepository(folder: string): boolean {
  if (existsSync(join(folder, ".git"))) return false;
  return existsSync(join(folder, "HEAD")) || (dirname(folder) !== folder && isInBareRepository(dirname(folder)));
}

function unknown(path: string): Location {
  return { path, realPath: null };
}
