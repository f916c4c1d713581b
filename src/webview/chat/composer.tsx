import { useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { visible } from "../../text/visible";
import { Icon } from "../icon";
import { type Completion, commandCompletions, mentionCompletions, type Trigger, triggerAt } from "./completions";
import { Chip } from "./content";
import { Marks } from "./marks";
import type { SessionView } from "./messages";
import { Notice } from "./notice";
import { draft, editDraft, focusRequests, history, isWorking, mentions, post } from "./store";

const MAX_IMAGE_BYTES = 5 * 2 ** 20;

export function Composer({ session }: { session?: SessionView }): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  const [trigger, chosen, problem] = [useSignal<Trigger>(), useSignal(0), useSignal("")];
  const { text, attachments } = draft.value;
  const completions = !trigger.value
    ? []
    : trigger.value.sign === "/"
      ? commandCompletions(trigger.value.query, session?.live?.report.commands)
      : mentionCompletions(mentions.value?.items ?? []);
  useSignalEffect(() => {
    if (focusRequests.value > 0 || document.hasFocus()) box.current?.focus();
  });
  useEffect(
    () => document.getElementById(`completion-${chosen.value}`)?.scrollIntoView({ block: "nearest" }),
    [chosen.value],
  );

  const send = (): void => {
    if (draft.value.text.trim() === "") return;
    post({ type: "send", prompt: draft.value });
    history.value = [...history.value.filter((earlier) => earlier !== draft.value.text), draft.value.text];
    [draft.value, trigger.value, problem.value] = [{ text: "", attachments: [] }, undefined, ""];
    focusRequests.value++;
  };
  const onInput = ({ value, selectionStart }: HTMLTextAreaElement): void => {
    editDraft({ text: value });
    [trigger.value, chosen.value] = [triggerAt(value, selectionStart), 0];
    if (trigger.value?.sign === "@") post({ type: "mentions", query: trigger.value.query });
  };
  const complete = ({ insert, attachment }: Completion): void => {
    const [element, { start, end }] = [box.current as HTMLTextAreaElement, trigger.value as Trigger];
    element.setRangeText(insert, start, end, "end");
    element.focus();
    trigger.value = undefined;
    editDraft({
      text: element.value,
      attachments: [
        ...attachments.filter(({ name }) => name !== attachment?.name),
        ...(attachment ? [attachment] : []),
      ],
    });
  };
  /** Only from an empty box, or from a prompt that was recalled and not changed, so that nothing typed is lost. */
  const recall = (step: number): boolean => {
    const at = text === "" ? history.value.length : history.value.indexOf(text);
    const { selectionStart } = box.current as HTMLTextAreaElement;
    const staysInText = (step < 0 ? text.slice(0, selectionStart) : text.slice(selectionStart)).includes("\n");
    if (at < 0 || at + step < 0 || at + step > history.value.length || staysInText) return false;
    editDraft({ text: history.value[at + step] ?? "" });
    return true;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // Safari reports the Enter that ends a composition only by this code.
    if (event.isComposing || event.keyCode === 229) return;
    const { key, shiftKey } = event;
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    const completion = completions[chosen.value];
    if (completion && step) chosen.value = (chosen.value + step + completions.length) % completions.length;
    else if (completion && (key === "Enter" || key === "Tab") && !shiftKey) complete(completion);
    else if (completion && key === "Escape") trigger.value = undefined;
    else if (key === "Enter" && !shiftKey) send();
    else if (!step || shiftKey || !recall(step)) return;
    event.preventDefault();
  };
  const onPaste = (event: ClipboardEvent): void => {
    const file = [...(event.clipboardData?.files ?? [])].find(({ type }) => /^image\/(png|jpeg|gif|webp)$/.test(type));
    if (!file) return;
    event.preventDefault();
    problem.value =
      session?.live?.takesImages === false
        ? `${session.label} takes no images.`
        : file.size > MAX_IMAGE_BYTES
          ? "The image is over 5 MB."
          : "";
    if (problem.value) return;
    const reader = new FileReader();
    reader.onload = () => {
      const data = (reader.result as string).split(",")[1] ?? "";
      editDraft({
        attachments: [...draft.value.attachments, { type: "image", name: file.name, mimeType: file.type, data }],
      });
    };
    reader.readAsDataURL(file);
  };

  return (
    <footer>
      <ul class="queued" aria-label="Queued messages">
        {session?.queued.map((queued, index) => (
          <li key={index}>
            <Icon name="clock" label="Queued" />
            <span class="title">{queued}</span>
            <button
              type="button"
              class="quiet"
              aria-label="Take back"
              title="Take back"
              onClick={() => post({ type: "unqueue", index })}
            >
              <Icon name="edit" />
            </button>
          </li>
        ))}
      </ul>
      <div class="composer">
        {completions.length > 0 && (
          <ul id="completions" class="completions" role="listbox" aria-label="Suggestions" tabIndex={0}>
            {completions.map((completion, index) => (
              <li
                key={completion.insert}
                id={`completion-${index}`}
                role="option"
                aria-selected={index === chosen.value}
                onClick={() => complete(completion)}
              >
                {visible(completion.label)} <span class="small">{visible(completion.detail ?? "")}</span>
              </li>
            ))}
          </ul>
        )}
        {problem.value && <Notice level="error" text={problem.value} />}
        <div class="chips">
          {attachments.map((attachment, index) => (
            <Chip
              key={index}
              attachment={attachment}
              onRemove={() => editDraft({ attachments: attachments.toSpliced(index, 1) })}
            />
          ))}
        </div>
        <textarea
          ref={box}
          aria-label="Message"
          aria-controls={completions.length > 0 ? "completions" : undefined}
          aria-activedescendant={completions.length > 0 ? `completion-${chosen.value}` : undefined}
          placeholder={isWorking.value ? "Queue a message" : `Message ${session?.label ?? "an agent"}, @ for files`}
          value={text}
          onInput={(event) => onInput(event.currentTarget)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        <div class="bar">
          <Marks session={session} />
          {isWorking.value ? (
            <button key="stop" type="button" class="secondary" onClick={() => post({ type: "stop" })}>
              <Icon name="debug-stop" />
              Stop
            </button>
          ) : (
            <button
              key="send"
              type="button"
              class="quiet"
              aria-label="Send"
              title="Send (Enter)"
              disabled={!text.trim()}
              onClick={send}
            >
              <Icon name="send" />
            </button>
          )}
        </div>
      </div>
    </footer>
  );
}
