import { type Filter, failingFacets } from "./filter";
import { type DecisionRecord, parseRecord } from "./record";
import { type Hits, type Scanner, scanner } from "./scan";
import { listSegments, type Segment, withSegment } from "./segments";

const BATCH = 200;
const NEAR_BYTES = 100_000;

interface Found {
  time: number;
  path: string;
  start: number;
  length: number;
}

/** Remembers what it has scanned, so that a search with the same needles reads only the segments that have changed. */
export class History {
  private needles = "";
  private scanned = new Map<string, Hits>();

  constructor(private readonly state: string) {}

  search(filter: Filter): Search {
    const segments = listSegments(this.state);
    const needles = JSON.stringify([filter.text, filter.file, filter.id]);
    const earlier = needles === this.needles ? this.scanned : undefined;
    this.needles = needles;
    this.scanned = new Map();
    for (const { path, size } of segments) {
      const hits = earlier?.get(path);
      if (hits?.size === size) this.scanned.set(path, hits);
    }
    const recent = segments.filter(({ modified }) => modified >= (filter.since ?? 0));
    return new Search(filter, recent, this.scanned, scanner(filter));
  }
}

/** The history at one moment, under one filter. It reads only as far back as it is asked to. */
export class Search {
  /** The lines that were passed over because they are not records, by segment. */
  private readonly torn = new Map<string, number>();
  private readonly unparsed = new Set<string>();

  constructor(
    readonly filter: Filter,
    private readonly segments: Segment[],
    private readonly scanned: Map<string, Hits>,
    private readonly scan: Scanner,
  ) {}

  get damaged(): number {
    return [...this.torn.values()].reduce((sum, lines) => sum + lines, this.unparsed.size);
  }

  /** Each segment's lines that hold the needles, whatever their facets and times. */
  *hits(): Generator<Hits, void> {
    for (const segment of this.segments) yield this.hitsOf(segment);
  }

  /** The records that match, newest first. A batch may be empty, so that the caller can pause. */
  *batches(): Generator<DecisionRecord[], void> {
    const { since = -Infinity, until = Infinity } = this.filter;
    const pool: Found[] = [];
    let newest = -Infinity;
    for (const [index, segment] of this.segments.entries()) {
      const hits = this.hitsOf(segment);
      const admitted = hits.cells.map((facets) => failingFacets(facets, this.filter).length === 0);
      for (let row = hits.time.length - 1; row >= 0; row--) {
        const time = hits.time[row] as number;
        if (!admitted[hits.cell[row] as number] || time < since || time >= until) continue;
        pool.push({ time, path: segment.path, start: hits.start[row] as number, length: hits.length[row] as number });
        newest = Math.max(newest, time);
      }
      // Sessions overlap. A record's place is certain once it is newer than all that the next segment can hold.
      const horizon = this.segments[index + 1]?.modified ?? -Infinity;
      if (newest > horizon) {
        pool.sort((a, b) => b.time - a.time);
        const due = pool.splice(0, pool.findLastIndex(({ time }) => time > horizon) + 1);
        newest = pool[0]?.time ?? -Infinity;
        for (let at = 0; at < due.length; at += BATCH) yield this.read(due.slice(at, at + BATCH));
      } else yield [];
    }
  }

  *records(): Generator<DecisionRecord, void> {
    for (const batch of this.batches()) yield* batch;
  }

  private hitsOf(segment: Segment): Hits {
    const hits = this.scanned.get(segment.path) ?? this.scan(segment);
    this.scanned.set(segment.path, hits);
    this.torn.set(segment.path, hits.damaged);
    return hits;
  }

  private read(lines: Found[]): DecisionRecord[] {
    const records = new Map<Found, DecisionRecord>();
    for (const path of new Set(lines.map((line) => line.path))) {
      withSegment(path, (read) => {
        // Lines that lie close together are read with one call.
        const own = lines.filter((each) => each.path === path).sort((a, b) => a.start - b.start);
        let [block, offset]: [Buffer, number] = [Buffer.alloc(0), 0];
        for (const line of own) {
          if (line.start + line.length > offset + block.length) {
            const last = own.findLast(({ start }) => start < line.start + NEAR_BYTES) as Found;
            [block, offset] = [read(line.start, last.start + last.length - line.start), line.start];
          }
          const record = parseRecord(block.toString("utf8", line.start - offset, line.start - offset + line.length));
          if (record) records.set(line, record);
          else this.unparsed.add(`${path} ${line.start}`);
        }
      });
    }
    return lines.flatMap((line) => records.get(line) ?? []);
  }
}
