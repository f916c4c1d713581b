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
  String.raw`\{"v":1,"id":${WORD},"time":"([\d-]{10}T\d\d):\d\d:\d\d\.\d\d\dZ","turn":[^,\n]*,` +
    `("session":${WORD},"workspace":${STRING},"outcome":${WORD},"source":${WORD},("kind":${WORD},"agent":${STRING}))`,
  "y",
);
const CLOSING_BRACE = 0x7d;
/** The next quote closes a value, so the match is in no key. */
const IN_VALUE = String.raw`(?=[^"\\\n]*(?:\\.[^"\\\n]*)*"[,}\]])`;

export type Scanner = (segment: Segment) => Hits;

export function scanner({ text, file, id }: Needles): Scanner {
  const words = text ? new RegExp(`(?:${spellings(text)})${IN_VALUE}`, "g") : undefined;
  const values = [file && `"${stored(file)}["/\\\\]`, id && `"id":"${stored(id)}"`].flatMap((source) =>
    source ? new RegExp(source, "g") : [],
  );
  const leading = values[0] ?? words;
  const matches = (line: string, searchedFrom: number): boolean =>
    values.every((value) => line.search(value) >= 0) && (!words || holdsWords(line, words, searchedFrom));

  return (segment) => {
    const columns = new Columns();
    eachBlock(segment, (block, offset) => {
      const lines = block.toString("latin1");
      for (let start = 0, end = 0; start < lines.length; start = end + 1) {
        if (leading) {
          leading.lastIndex = start;
          if (!leading.test(lines)) return;
          // Where most lines match, the match is in the line at hand.
          end = lines.indexOf("\n", start);
          if (end >= 0 && end < leading.lastIndex) start = lines.lastIndexOf("\n", leading.lastIndex - 1) + 1;
        }
        end = lines.indexOf("\n", start);
        if (end < 0) end = lines.length;
        const given = lines.slice(start, end);
        const head = (block[end - 1] === CLOSING_BRACE && headOf(given)) || headOf(rewritten(given));
        if (!head) columns.damaged += Number(given.trim() !== "");
        else if (!leading || matches(head.input, head[0].length - (head[3] as string).length))
          columns.add(head, offset + start, given.length);
      }
    });
    return columns.hits(segment.size);
  };
}

class Columns {
  damaged = 0;
  private readonly keys: string[] = [];
  private readonly cells: Facets[] = [];
  private readonly rows = { cell: [] as number[], time: [] as number[], start: [] as number[], length: [] as number[] };
  private hour = { text: "", time: 0 };

  add(head: RegExpExecArray, start: number, length: number): void {
    const [time, cell] = [this.timeOf(head), this.cellOf(head[2] as string)];
    if (cell < 0 || Number.isNaN(time)) {
      this.damaged++;
      return;
    }
    this.rows.cell.push(cell);
    this.rows.time.push(time);
    this.rows.start.push(start);
    this.rows.length.push(length);
  }

  hits(size: number): Hits {
    const { cells, damaged, rows } = this;
    const [cell, length] = [new Uint32Array(rows.cell), new Uint32Array(rows.length)];
    return {
      size,
      cells,
      damaged,
      cell,
      length,
      time: new Float64Array(rows.time),
      start: new Float64Array(rows.start),
    };
  }

  /** A segment has a dozen cells, and comparing with each is quicker than hashing the key. */
  private cellOf(key: string): number {
    const known = this.keys.lastIndexOf(key);
    const facets = known < 0 ? parseFacets(key) : undefined;
    if (!facets) return known;
    this.keys.push(key);
    return this.cells.push(facets) - 1;
  }

  /** `Date.parse` on every line would take a third of the scan. */
  private timeOf({ input, 1: hour = "" }: RegExpExecArray): number {
    if (hour !== this.hour.text) this.hour = { text: hour, time: Date.parse(`${hour}:00Z`) };
    const zone = input.indexOf('Z","turn"');
    const digit = (back: number): number => input.charCodeAt(zone - back) - 48;
    const seconds = (digit(9) * 10 + digit(8)) * 60 + digit(6) * 10 + digit(5);
    return this.hour.time + seconds * 1000 + digit(3) * 100 + digit(2) * 10 + digit(1);
  }
}

function headOf(line: string): RegExpExecArray | null {
  HEAD.lastIndex = 0;
  return HEAD.exec(line);
}

/** A sound line that another program has written in its own way, as we would write it. */
function rewritten(line: string): string {
  const record = parseRecord(Buffer.from(line, "latin1").toString());
  const time = new Date(record?.time ?? "").toJSON() as string | null;
  return record && time ? Buffer.from(JSON.stringify(bound({ ...record, time }))).toString("latin1") : "";
}

function parseFacets(fields: string): Facets | undefined {
  try {
    return JSON.parse(`{${Buffer.from(fields, "latin1").toString()}}`) as Facets;
  } catch {
    return undefined;
  }
}

/** The fields from `kind` up to `options` are searched. */
function holdsWords(line: string, words: RegExp, from: number): boolean {
  words.lastIndex = from;
  for (let match = words.exec(line); match; match = words.exec(line)) {
    let slashes = 0;
    while (line[match.index - slashes - 1] === "\\") slashes++;
    if (slashes % 2 === 0) return match.index < line.indexOf('ptions":[', match.index);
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
