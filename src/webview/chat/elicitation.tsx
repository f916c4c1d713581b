import type { JSX } from "preact";
import type { ElicitationAnswer, ElicitationEntry, Field, FormValues } from "../../session/entry";
import { inert, visible } from "../../text/visible";
import { Icon } from "../icon";
import { Notice } from "./notice";
import { post } from "./store";

const ENDS = { accept: "You accepted.", decline: "You declined.", cancel: "Cancelled.", complete: "Completed." };
const INPUT_TYPES: Record<string, string> = { email: "email", uri: "url", date: "date", "date-time": "datetime-local" };

export function Elicitation({ entry }: { entry: ElicitationEntry }): JSX.Element {
  const { id, agent, message, fields = [], url, state } = entry;
  const answer = (given: ElicitationAnswer): void => post({ type: "elicit", entry: id, answer: given });
  const submit = (form: HTMLFormElement): void => {
    for (const field of fields) checkCount(field, form);
    if (form.reportValidity())
      answer({ action: "accept", content: url ? undefined : valuesOf(fields, new FormData(form)) });
  };
  const host = url && new URL(url).host;
  const title = `${agent} ${url ? "asks you to open a page" : "has a question"}`;
  return (
    <section class={state === "open" ? "card waiting" : "card"} aria-label={title}>
      <header>
        <Icon name={url ? "link-external" : "question"} />
        <strong class="title">{visible(title)}</strong>
      </header>
      <div class="verbatim">{inert(message)}</div>
      {host && (
        <div>
          <strong>{host}</strong>
          <pre class="command">{url}</pre>
        </div>
      )}
      {host && /(^|\.)xn--/.test(host) && (
        <Notice level="warning" text="This name has letters that can look like others." />
      )}
      {state === "open" ? (
        <form
          noValidate
          onSubmit={(event) => {
            event.preventDefault();
            submit(event.currentTarget);
          }}
        >
          {fields.map((field) => (
            <Input key={field.name} field={field} />
          ))}
          <div class="buttons">
            <button type="submit">{url ? "Open in Browser" : "Submit"}</button>
            <button type="button" class="secondary" onClick={() => answer({ action: "decline" })}>
              Decline
            </button>
            <button type="button" class="secondary" onClick={() => answer({ action: "cancel" })}>
              Cancel
            </button>
          </div>
        </form>
      ) : (
        <div class="muted">{ENDS[state]}</div>
      )}
    </section>
  );
}

function Input({ field }: { field: Field }): JSX.Element {
  const { name, type, title = name, description, required, initial, choices, min, max, pattern, format = "" } = field;
  const caption = `${title}${required && type !== "boolean" ? " *" : ""}`;
  const hint = description && <span class="muted small">{description}</span>;
  if (choices) {
    return (
      <fieldset>
        <legend>{caption}</legend>
        {hint}
        {choices.map((choice) => (
          <label key={choice.const} class="inline">
            <input
              type={type === "array" ? "checkbox" : "radio"}
              name={name}
              value={choice.const}
              required={required && type !== "array"}
              defaultChecked={[initial].flat().includes(choice.const)}
            />
            {choice.title}
          </label>
        ))}
      </fieldset>
    );
  }
  if (type === "boolean") {
    return (
      <label class="inline">
        <input type="checkbox" name={name} defaultChecked={initial === true} />
        {caption} {hint}
      </label>
    );
  }
  // A form's pattern must match the whole value, and a schema's any part of it.
  const limits =
    type === "string"
      ? {
          type: INPUT_TYPES[format] ?? "text",
          minLength: min,
          maxLength: max,
          pattern: pattern && `.*(?:${pattern}).*`,
        }
      : { type: "number", min, max, step: type === "integer" ? 1 : "any" };
  return (
    <label>
      {caption} {hint}
      <input name={name} required={required} defaultValue={initial?.toString()} {...(limits as object)} />
    </label>
  );
}

function checkCount(
  { type, name, required, min = Number(required), max = Infinity }: Field,
  form: HTMLFormElement,
): void {
  if (type !== "array") return;
  const chosen = new FormData(form).getAll(name).length;
  const problem =
    chosen > max ? `Choose at most ${max}.` : chosen < min && (required || chosen > 0) ? `Choose at least ${min}.` : "";
  [...form.querySelectorAll("input")].find((input) => input.name === name)?.setCustomValidity(problem);
}

/** A field that was left empty is left out. */
function valuesOf(fields: Field[], data: FormData): FormValues {
  const pairs = fields.flatMap(({ name, type, format, required }): [string, FormValues[string]][] => {
    const all = data.getAll(name) as string[];
    const [text] = all;
    if (type === "boolean") return [[name, all.length > 0]];
    if (type === "array") return all.length > 0 || required ? [[name, all]] : [];
    if (!text) return [];
    return [[name, type !== "string" ? Number(text) : format === "date-time" ? new Date(text).toISOString() : text]];
  });
  return Object.fromEntries(pairs);
}
