import { useSignal } from "@preact/signals";
import Anser from "anser";
import type { JSX } from "preact";
import type { Attachment, Image, InlineDiff } from "../../session/entry";
import { inert, visible, visibleLines } from "../../text/visible";
import { Icon } from "../icon";
import { post } from "./store";

const COPIED_MS = 1200;
const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed" };

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const copied = useSignal(false);
  const copy = (): void => {
    post({ type: "copy", text });
    copied.value = true;
    setTimeout(() => (copied.value = false), COPIED_MS);
  };
  return (
    <button type="button" class="quiet copy" aria-label={label} title={label} onClick={copy}>
      <Icon name={copied.value ? "check" : "copy"} />
    </button>
  );
}

/** From the data that came with the message. Nothing is fetched. */
export function Picture({ image: { mimeType, data } }: { image: Image }): JSX.Element {
  return <img class="picture" alt="From the conversation" src={`data:${mimeType};base64,${data}`} />;
}

export function Chip({ attachment, onRemove }: { attachment: Attachment; onRemove?: () => void }): JSX.Element {
  const name = visible(attachment.name);
  return (
    <span class="chip" title={name}>
      {attachment.type === "image" ? (
        <Picture image={attachment} />
      ) : (
        <Icon name={attachment.type === "text" ? "selection" : name.endsWith("/") ? "folder" : "file"} />
      )}
      <span>{name}</span>
      {onRemove && (
        <button type="button" class="quiet" aria-label={`Remove ${name}`} onClick={onRemove}>
          <Icon name="close" />
        </button>
      )}
    </span>
  );
}

/** A program's output in the theme's terminal colours. Any other escape sequence is dropped. */
export function Output({ text }: { text: string }): JSX.Element {
  // A carriage return starts its line again, as in a progress bar.
  const settled = text
    .split("\n")
    .map((line) => line.replace(/\r$/, "").split("\r").at(-1))
    .join("\n");
  const parts = Anser.ansiToJson(settled, { use_classes: true, remove_empty: true });
  return (
    <>
      {parts.map(({ content, fg, decorations }, index) => (
        <span key={index} class={[fg, ...decorations.filter((name) => name === "bold")].join(" ")}>
          {inert(content)}
        </span>
      ))}
    </>
  );
}

export function DiffLines({ diff: { lines, cut } }: { diff: InlineDiff }): JSX.Element {
  return (
    <pre class="diff" tabIndex={0}>
      {lines.map((line, index) => (
        <div key={index} class={LINE_CLASSES[line[0] ?? ""]}>
          {visibleLines(line)}
        </div>
      ))}
      {cut && <div class="muted">[cut: the diff is longer]</div>}
    </pre>
  );
}
