import type { AgentReport, Attachment } from "../../session/entry";

export interface Completion {
  label: string;
  detail?: string;
  /** What replaces the word that is being typed. */
  insert: string;
  attachment?: Attachment;
}

export interface Trigger {
  sign: string;
  query: string;
  start: number;
  end: number;
}

/** `@word` anywhere, or `/word` at the very start, just before the caret. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const match = /(?:^\/|(?<=^|\s)@)\S*$/.exec(text.slice(0, caret));
  return match ? { sign: match[0].slice(0, 1), query: match[0].slice(1), start: match.index, end: caret } : undefined;
}

export function commandCompletions(query: string, commands: AgentReport["commands"] = []): Completion[] {
  const matching = commands.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
  return matching.map(({ name, description, hint }) => ({
    label: `/${name}${hint ? ` ${hint}` : ""}`,
    detail: description,
    insert: `/${name} `,
  }));
}

export function mentionCompletions(items: Attachment[]): Completion[] {
  return items.map((attachment) => {
    const [, folder, name = attachment.name] = /^(.*\/)?([^/]+\/?)$/.exec(attachment.name) ?? [];
    return { label: name, detail: folder, insert: `@${attachment.name} `, attachment };
  });
}
