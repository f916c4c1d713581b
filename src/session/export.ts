import { stripVTControlCharacters } from "node:util";
import { explain } from "../policy/reason";
import { CAUSE_WORDS, describeChange } from "../text/change-words";
import type { Entry } from "./entry";

export function toMarkdown(title: string, agent: string, entries: readonly Entry[]): string {
  const blocks = entries.map((entry) => {
    const text = blockOf(entry, agent);
    return entry.parent === undefined ? text : quoted(text);
  });
  return `${[`# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

function blockOf(entry: Entry, agent: string): string {
  switch (entry.type) {
    case "user":
      return `## You\n\n${[entry.text, ...(entry.attachments ?? []).map(({ name }) => `- Attached: ${name}`)].join("\n")}\n\n## ${agent}`;
    case "agent":
      return entry.text;
    case "thought":
    case "notice":
      return quoted(entry.text);
    case "image":
      return `![An image](data:${entry.image.mimeType};base64,${entry.image.data})`;
    case "plan":
      return (
        entry.text ||
        entry.steps.map(({ content, status }) => `- [${status === "completed" ? "x" : " "}] ${content}`).join("\n")
      );
    case "fold":
      return `**${entry.title || entry.kind}** ${entry.text}`;
    case "elicitation":
      return quoted(`${entry.message} (${entry.state})`);
    case "changes":
      return entry.files
        .map((file) => `- ${file.path}: ${describeChange(file)}, ${CAUSE_WORDS[file.cause]}`)
        .join("\n");
    case "tool": {
      const output = stripVTControlCharacters(entry.terminal?.text ?? entry.output ?? "");
      const diffs = (entry.diffs ?? []).map(({ lines }) => fenced(lines.join("\n"), "diff"));
      const decisions = entry.decisions.map(({ outcome, reason }) => `${outcome}: ${explain(reason)}`);
      return [
        `**${entry.title}** (${entry.status})`,
        fenced(entry.command ?? entry.paths.join("\n")),
        ...diffs,
        ...decisions,
        fenced(output),
      ]
        .filter(Boolean)
        .join("\n\n");
    }
  }
}

function quoted(text: string): string {
  return text.replace(/^/gm, "> ");
}

/** The fence is longer than any in the text, which therefore cannot end it. */
function fenced(text: string, language = ""): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`{3,}/g) ?? []).map((run) => run.length)) + 1);
  return text && `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
