import { Minimatch } from "minimatch";

const compiled = new Map<string, Minimatch[]>();

/** `relativePath` has forward slashes. A pattern with no wildcard, or with a final slash, also names a whole folder. */
export function matchesGlob(pattern: string, relativePath: string, ignoreCase: boolean): boolean {
  const key = `${ignoreCase ? "i" : "s"}${pattern}`;
  let matchers = compiled.get(key);
  if (!matchers) {
    matchers = compile(pattern, ignoreCase);
    compiled.set(key, matchers);
  }
  return matchers.some((matcher) => matcher.match(relativePath));
}

function compile(pattern: string, nocase: boolean): Minimatch[] {
  const bare = pattern.replace(/^(\.\/)+|\/+$/g, "");
  if (bare === "" || bare === ".") return compile("**", nocase);
  const namesFolder = pattern.endsWith("/") || !/[*?]/.test(bare);
  const options = { dot: true, nonegate: true, nocomment: true, noext: true, nocase };
  return (namesFolder ? [bare, `${bare}/**`] : [bare]).map((glob) => new Minimatch(glob, options));
}
