// Controls, format characters (direction, zero width), separators, odd spaces and letters that draw nothing.
const HIDDEN = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** One line in which every character shows, for text on which a decision rests. */
export function visible(text: string): string {
  return text.replace(HIDDEN, spell);
}

/** The same, for a place that has room for several lines. */
export function visibleLines(text: string): string {
  return text.replace(HIDDEN, (character) => (character === "\n" || character === "\t" ? character : spell(character)));
}

/** Prose that cannot steer a terminal. Joiners stay, since emoji and many scripts need them. */
export function inert(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROL, spell);
}

/** JSON leaves C1 controls and direction marks as they are, and a terminal would obey them. */
export function jsonLine(value: object): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, escape)}\n`;
}

function spell(character: string): string {
  return SHORT[character] ?? `\\u{${character.codePointAt(0)?.toString(16).toUpperCase()}}`;
}
