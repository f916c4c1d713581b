import type { Cause, FileChange } from "../snapshots/format";
import { count, shortPath } from "./words";

export const CAUSE_WORDS: Record<Cause, string> = {
  approved: "approved",
  command: "while an approved command ran",
  user: "saved by you",
  session: "by another Gatehouse session",
  git: "by a git checkout",
  unapproved: "not approved",
  unknown: "since a turn that was cut off",
  undo: "restored",
};

/** Such as `+3 −1`, `new, +12` or `mode 644 to 755`. */
export function describeChange({ before, after, lines }: FileChange): string {
  const what = !before ? "new" : !after ? "deleted" : undefined;
  const types = [before?.type, after?.type];
  const [old, now] = [before, after].map((state) => (state && "mode" in state ? state.mode.toString(8) : undefined));
  const sameContent = before?.type === "file" && after?.type === "file" && before.hash === after.hash;
  const counts =
    lines && [lines.added > 0 && `+${lines.added}`, lines.removed > 0 && `−${lines.removed}`].filter(Boolean).join(" ");
  const size = types.includes("unkept")
    ? "too large to restore"
    : types.includes("link")
      ? "link"
      : sameContent
        ? undefined
        : counts;
  return [what, size, old && now && old !== now && `mode ${old} to ${now}`].filter(Boolean).join(", ") || "changed";
}

export function unapprovedWords(files: number): string {
  return `${count(files, "file")} changed during this turn with no approval. The agent or another program may have done it.`;
}

export function skippedWords({ paths, count: total }: { paths: string[]; count: number }, folder: string): string {
  const more = total > paths.length ? ` and ${(total - paths.length).toLocaleString("en")} more` : "";
  return `Ignored, and so not checked: ${paths.map((path) => shortPath(path, folder)).join(", ")}${more}.`;
}
