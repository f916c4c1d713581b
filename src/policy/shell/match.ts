import { programOf, type SimpleCommand, type Word } from "./line";

export type Match = "yes" | "maybe" | "no";

export interface Pattern {
  words: readonly string[];
  exact?: boolean;
  /** Flags with which an allow rule does not apply. */
  unless?: readonly string[];
}

/** For an allow rule: the very words, so `./npm` is not `npm`. */
export function isCoveredBy({ words }: SimpleCommand, pattern: Pattern): boolean {
  if (words[0] !== pattern.words[0] || (pattern.exact && words.length !== pattern.words.length)) return false;
  const flagged = pattern.unless?.some((flag) => words.some((word) => word === null || isFlag(word, flag)));
  return !flagged && pattern.words.every((word, index) => word === words[index]);
}

/** For an ask or deny rule, on a command whose program is the pattern's. */
export function couldBe(words: readonly Word[], pattern: Pattern): Match {
  for (let index = 1; index < pattern.words.length; index++) {
    if (words[index] === null) return "maybe";
    if (words[index] !== pattern.words[index]) return isReordered(words, index, pattern) ? "maybe" : "no";
  }
  const rest = words.slice(pattern.words.length);
  if (!pattern.exact || rest.length === 0) return "yes";
  return rest.every((word) => word === null) ? "maybe" : "no";
}

export function nameOf(word: string, ignoreCase: boolean): string {
  return ignoreCase ? programOf(word).toLowerCase() : programOf(word);
}

/** `git -C . push` may be `git push`; `git push origin --force` and `rm -fr` may be `git push --force` and `rm -rf`. */
function isReordered(words: readonly Word[], from: number, { words: wanted, exact }: Pattern): boolean {
  if (exact) return false;
  const rest = words.slice(from);
  if (!wanted[from]?.startsWith("-") && !rest[0]?.startsWith("-")) return false;
  const has = (want: string): boolean => rest.some((word) => word === null || word === want || isFlag(word, want));
  const letters = (want: string): string[] =>
    want
      .slice(1)
      .split("")
      .map((letter) => `-${letter}`);
  return wanted.slice(from).every((want) => has(want) || (/^-[a-zA-Z]{2,3}$/.test(want) && letters(want).every(has)));
}

/** Short flags can be joined, and long ones shortened. */
export function isFlag(word: string, flag: string): boolean {
  if (flag.startsWith("--")) return /^--[^=]/.test(word) && flag.startsWith(word.split("=")[0] as string);
  return /^-[^-]$/.test(flag) ? /^-[^-]/.test(word) && word.includes(flag.slice(1)) : word === flag;
}
