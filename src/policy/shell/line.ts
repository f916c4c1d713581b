/** A word's value, or null if it is known only at run time. */
export type Word = string | null;

/** A folder relative to the line's working folder (or absolute), or null if it cannot be told. */
export type Where = string | null;

export interface SimpleCommand {
  words: Word[];
  where: Where;
  /** What it runs in turn: the command behind a wrapper, or those in the text of `sh -c`. */
  inner: SimpleCommand[];
  /** How many of its words come before what it runs in turn. */
  innerAt: number;
}

export interface Redirect {
  target: Word;
  where: Where;
  writes: boolean;
}

/** All that a shell line would run and redirect, as far as that can be told without running it. */
export interface Line {
  commands: SimpleCommand[];
  redirects: Redirect[];
  /** Why no allow rule can cover it. */
  opaque?: string;
  /** It may run commands that are not listed. */
  incomplete?: boolean;
  /** It is no valid line, or is past the limits. */
  unreadable?: boolean;
  /** It is for a shell that we do not parse, so the lists are a guess. */
  foreign?: boolean;
}

export function allCommands(commands: readonly SimpleCommand[]): SimpleCommand[] {
  const all: SimpleCommand[] = [];
  for (const command of commands) all.push(command, ...allCommands(command.inner));
  return all;
}

/** The program's file name, so that `/bin/rm` and `rm.exe` are `rm`. */
export function programOf(word: string): string {
  return word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).replace(/\.(exe|cmd|bat)$/i, "");
}
