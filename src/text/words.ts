export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** At most `limit` characters of the text, then a mark that says how much is missing. */
export function cut(text: string, limit: number, missingAlready = 0): string {
  if (text.length <= limit && missingAlready === 0) return text;
  const kept = text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, "");
  return `${kept}… [cut: ${count(text.length - kept.length + missingAlready, "more character")}]`;
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 5_400_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A path as a person reads it: relative, where it lies in the folder. */
export function shortPath(path: string, folder: string): string {
  const below = path.startsWith(folder) && path[folder.length] === (folder.startsWith("/") ? "/" : "\\");
  return below ? path.slice(folder.length + 1) : path;
}

export function describeLocation(
  location: { path: string; realPath: string | null; inScope: boolean },
  folder: string,
): string {
  const { path, realPath, inScope } = location;
  if (inScope) return shortPath(realPath ?? path, folder);
  if (realPath === null) return `${path} (out of scope: it cannot be told where it leads)`;
  return `${shortPath(path, folder)} (out of scope${realPath === path ? "" : `: it leads to ${realPath}`})`;
}
