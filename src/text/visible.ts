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

function spell(character: string): string {
  return SHORT[character] ?? `\\u{${character.codePointAt(0)?.toString(16).toUpperCase()}}`;
}
