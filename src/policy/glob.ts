import { Minimatch } from "minimatch";

const OPTIONS = { dot: true, nonegate: true, nocomment: true, noext: true };

/** A glob over paths that are relative and have forward slashes. With no wildcard or a final slash, it also names a folder. */
export class Glob {
  private readonly bare: string;
  private readonly namesFolder: boolean;
  /** Text that every match holds. Looking for it first is far cheaper than matching. */
  private readonly needle: string;
  private readonly matchers: Minimatch[][] = [];

  /** With `andBelow`, whatever lies in a matching folder matches too. */
  constructor(pattern: string, andBelow = false) {
    this.bare = pattern
      .normalize()
      .replace(/^(\.\/)+|\/+$/g, "")
      .replace(/^\.?$/, "**");
    this.namesFolder = andBelow || pattern.endsWith("/") || !/[*?]/.test(this.bare);
    const runs = (this.bare.split(/[[{\\]/)[0] as string).split(/[*?/]/);
    this.needle = runs.reduce((longest, run) => (run.length > longest.length ? run : longest)).toLowerCase();
  }

  matches({ text, lower, ignoreCase }: RelativePath): boolean {
    if (!lower.includes(this.needle)) return false;
    const matchers = (this.matchers[Number(ignoreCase)] ??= this.compile(ignoreCase));
    return matchers.some((matcher) => matcher.match(text));
  }

  /** Whether the path is a folder that the glob names on its way, as `.github` is for `.github/workflows`. */
  passesThrough({ text, lower, ignoreCase }: RelativePath): boolean {
    const way = this.bare.replace(/^\*\*\//, "");
    return text === "" || (ignoreCase ? way.toLowerCase().startsWith(`${lower}/`) : way.startsWith(`${text}/`));
  }

  private compile(nocase: boolean): Minimatch[] {
    const folder = this.bare.replace(/\/\*\*$/, "");
    const globs = this.namesFolder ? [folder, `${folder}/**`] : [this.bare];
    return globs.map((glob) => new Minimatch(glob, { ...OPTIONS, nocase }));
  }
}

export interface RelativePath {
  text: string;
  lower: string;
  ignoreCase: boolean;
}

export function relativePath(path: string, ignoreCase: boolean): RelativePath {
  const text = path.normalize();
  return { text, lower: text.toLowerCase(), ignoreCase };
}

const known = new Map<string, Glob>();

export function globOf(pattern: string): Glob {
  const glob = known.get(pattern) ?? new Glob(pattern);
  known.set(pattern, glob);
  return glob;
}

/** The glob that matches this path and no other. */
export function literalGlob(path: string): string {
  return path
    .replace(/[[\]{}?]/g, "\\$&")
    .replaceAll("*", "[*]")
    .replace(/^[!~]/, "./$&");
}
