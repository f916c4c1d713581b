import type { JSX } from "preact";
import type { ChangesEntry } from "../../session/entry";
import type { FileChange } from "../../snapshots/format";
import { CAUSE_WORDS, describeChange, skippedWords, unapprovedWords } from "../../text/change-words";
import { visible } from "../../text/visible";
import { count, shortPath } from "../../text/words";
import { Icon } from "../icon";
import type { ChangesAction } from "./messages";
import { entries, isWorking, post } from "./store";

export function ChangesCard({ entry, workspace }: { entry: ChangesEntry; workspace: string }): JSX.Element {
  const { id, files, total, unapproved, skipped, isUndo, undone } = entry;
  const busy = isWorking.value;
  const act = (action: ChangesAction["action"], path?: string) => () =>
    post({ type: "changes", entry: id, action, path });
  const canUndo = ({ cause, path }: FileChange): boolean =>
    cause !== "user" && cause !== "session" && !undone.includes(path);
  const hasLater = entries.value
    .map((other) => other.peek())
    .some((other) => other.id > id && other.type === "changes" && !other.isUndo);
  const title = `${count(total, "file")} ${isUndo ? "restored" : "changed"}`;
  return (
    <section class={unapproved > 0 ? "card changes alarming" : "card changes"} aria-label={title}>
      <header>
        <Icon name={isUndo ? "discard" : "diff-multiple"} />
        <strong class="title">{title}</strong>
      </header>
      {unapproved > 0 && (
        <div class="notice warning" role="alert">
          <Icon name="warning" />
          <span>{unapprovedWords(unapproved)}</span>
        </div>
      )}
      <ul>
        {files.map((file) => {
          const name = visible(shortPath(file.path, workspace));
          const cause = undone.includes(file.path)
            ? "undone"
            : isUndo || file.cause === "approved"
              ? ""
              : CAUSE_WORDS[file.cause];
          return (
            <li key={file.path}>
              <div>
                <button type="button" class="link path" title="Show the diff" onClick={act("diff", file.path)}>
                  {name}
                </button>{" "}
                <span class="muted small">{describeChange(file)}</span>{" "}
                {cause && (
                  <span class={cause === CAUSE_WORDS.unapproved ? "flag" : "muted small"}>
                    {cause === CAUSE_WORDS.unapproved ? cause : `· ${cause}`}
                  </span>
                )}
              </div>
              {canUndo(file) && (
                <button
                  type="button"
                  class="quiet"
                  disabled={busy}
                  aria-label={`Undo ${name}`}
                  title={`Undo ${name}`}
                  onClick={act("undo", file.path)}
                >
                  <Icon name="discard" />
                </button>
              )}
            </li>
          );
        })}
      </ul>
      {total > files.length && <div class="muted">And {count(total - files.length, "more file")}.</div>}
      {skipped.count > 0 && <div class="muted small">{visible(skippedWords(skipped, workspace))}</div>}
      <div class="buttons">
        <button type="button" class="secondary" onClick={act("diff")}>
          Show All
        </button>
        {files.some(canUndo) && (
          <button type="button" class="secondary" disabled={busy} onClick={act("undo")}>
            {isUndo ? "Redo" : "Undo Turn"}
          </button>
        )}
        {hasLater && !isUndo && files.some(canUndo) && (
          <button
            type="button"
            class="secondary"
            disabled={busy}
            title="Undo this turn and all after it"
            onClick={act("undoFromHere")}
          >
            Undo From Here
          </button>
        )}
      </div>
    </section>
  );
}
