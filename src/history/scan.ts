// Parsing a million records takes several seconds. So a line is searched as it is stored, a character for each byte,
// and its time and facets are read off its start. Only the lines that are shown get parsed.
import { bound } from "./bound";
import type { Facets, Needles } from "./filter";
import { parseRecord } from "./record";
import { eachBlock, type Segment } from "./segments";

/** The lines of one segment that hold the needles, in columns. */
export interface Hits {
  size: number;
  /** Each distinct set of facets, once. */
  cells: Facets[];
  cell: Uint32Array;
  time: Float64Array;
  start: Float64Array;
  length: Uint32Array;
  damaged: number;
}

const WORD = String.raw`"[^"\n]*"`;
const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const HEAD = new RegExp(
  String.raw`\{"v":1,"id":${WORD},"time":"([^"\n]*)","turn":[^,\n]*,` +
    `("session":${WORD},"workspace":${STRING},"outcome":${WORD},"source":${WORD},"kind":${WORD},"agent":${STRING})`,
  "y",
);
/** The next quote closes a value, so the match is in no key. */
const IN_VALUE = String.raw`(?=[^"\\\n]*(?:\\.[^"\\\n]*)*"[,}\]])`;

export type Scanner = (segment: Segment) => Hits;

export function scanner({ text, file, id }: Needles): Scanner {
  const words = text ? new RegExp(`(?:${spellings(text)})${IN_VALUE}`, "g") : undefined;
  const values = [file && `"${stored(file)}["/\\\\]`, id && `"id":"${stored(id)}"`].flatMap((source) =>
    source ? new RegExp(source, "g") : [],
  );
  const leading = values[0] ?? words;
  const matches = (line: string): boolean =>
    values.every((value) => line.search(value) >= 0) && (!words || holdsWords(line, words));

  return (segment) => {
    const columns = { cell: [] as number[], time: [] as number[], start: [] as number[], length: [] as number[] };
    const cells = new Map<string, number>();
    const facets: Facets[] = [];
    let damaged = 0;
    /** False for a damaged line. */
    const take = (given: string, start: number): boolean => {
      const own = given.endsWith("}") ? headOf(given) : null;
      const line = own ? given : rewritten(given);
      const head = own ?? headOf(line);
      const time = Date.parse(head?.[1] ?? "");
      if (!head || Number.isNaN(time)) return given.trim() === "";
      if (leading && !matches(line)) return true;
      const key = head[2] as string;
      let cell = cells.get(key);
      if (cell === undefined) {
        const parsed = parseFacets(key);
        if (!parsed) return false;
        cells.set(key, (cell = facets.push(parsed) - 1));
      }
      columns.cell.push(cell);
      columns.time.push(time);
      columns.start.push(start);
      columns.length.push(given.length);
      return true;
    };
    eachBlock(segment, (block, offset) => {
      const lines = block.toString("latin1");
      for (let start = 0; start < lines.length; ) {
        if (leading) {
          leading.lastIndex = start;
          if (!leading.test(lines)) return;
          start = lines.lastIndexOf("\n", leading.lastIndex - 1) + 1;
        }
        const found = lines.indexOf("\n", start);
        const end = found < 0 ? lines.length : found;
        if (!take(lines.slice(start, end), offset + start)) damaged++;
        start = end + 1;
      }
    });
    return {
      size: segment.size,
      cells: facets,
      cell: new Uint32Array(columns.cell),
      time: new Float64Array(columns.time),
      start: new Float64Array(columns.start),
      length: new Uint32Array(columns.length),
      damaged,
    };
  };
}

function headOf(line: string): RegExpExecArray | null {
  HEAD.lastIndex = 0;
  return HEAD.exec(line);
}

/** A sound line that another program has written in its own way, as we would write it. */
function rewritten(line: string): string {
  const record = parseRecord(Buffer.from(line, "latin1").toString());
  return record ? Buffer.from(JSON.stringify(bound(record))).toString("latin1") : "";
}

function parseFacets(fields: string): Facets | undefined {
  try {
    return JSON.parse(`{${Buffer.from(fields, "latin1").toString()}}`) as Facets;
  } catch {
    return undefined;
  }
}

/** The fields from `kind` up to `options` are searched. */
function holdsWords(line: string, words: RegExp): boolean {
  words.lastIndex = line.indexOf(',"kind":');
  for (let match = words.exec(line); match; match = words.exec(line)) {
    let slashes = 0;
    while (line[match.index - slashes - 1] === "\\") slashes++;
    if (slashes % 2 === 0) return match.index < line.indexOf(',"options":[');
    // It began inside an escape, such as at the n of a line break.
    words.lastIndex = match.index + 1;
  }
  return false;
}

/** The pattern for a text in any letter case, with its accents joined or apart. */
function spellings(text: string): string {
  const anyCase = (letter: string): string => {
    const forms = [...new Set([letter, letter.toLowerCase(), letter.toUpperCase()])].map(stored);
    return /[a-z]/i.test(letter) ? `[${forms.join("")}]` : `(?:${forms.join("|")})`;
  };
  const forms = new Set([text, text.normalize("NFC"), text.normalize("NFD")]);
  return [...forms].map((form) => Array.from(form, anyCase).join("")).join("|");
}

/** The pattern for a text's bytes inside a JSON string. */
function stored(text: string): string {
  return Buffer.from(JSON.stringify(text).slice(1, -1)).toString("hex").replace(/../g, "\\x$&");
}
