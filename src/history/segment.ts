import { open } from "node:fs/promises";

const BLOCK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

/** The lines in a file's first `size` bytes, last first, a block at a time. It holds no file open between blocks. */
export async function* linesBackwards(path: string, size: number): AsyncGenerator<string[], void> {
  let partial: Buffer = Buffer.alloc(0);
  for (let end = size; end > 0; end -= BLOCK_BYTES) {
    const start = Math.max(0, end - BLOCK_BYTES);
    const block = Buffer.concat([await readRange(path, start, end), partial]);
    const firstBreak = block.indexOf(NEWLINE);
    const whole = start === 0 ? 0 : firstBreak < 0 ? block.length : firstBreak;
    partial = block.subarray(0, whole);
    yield block.toString("utf8", whole).split("\n").reverse();
  }
}

async function readRange(path: string, start: number, end: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}
