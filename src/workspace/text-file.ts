import { statSync } from "node:fs";
import { readConfined, requireSize, writeConfined } from "./confined";
import { hashOf } from "./hash";

export interface Codec {
  name: string;
  decode(bytes: Uint8Array): string | PromiseLike<string>;
  encode(text: string): Uint8Array | PromiseLike<Uint8Array>;
}

/** A file that the host has open in a buffer. */
export interface OpenDocument {
  readonly unsaved: boolean;
  /** Undefined for UTF-8. */
  readonly codec?: Codec;
  text(): string;
  /** Changes the buffer in one undoable step, and saves it. */
  replace(text: string): Promise<void>;
}

export type FindDocument = (realPath: string) => OpenDocument | undefined;

/** A file as the user sees it at one moment: the buffer if that has unsaved text, otherwise the disk. */
export interface TextFile {
  realPath: string;
  /** Null if there is no such file. */
  text: string | null;
  unsaved: boolean;
  bytes: Buffer | null;
  codec: Codec;
}

export class FileChanged extends Error {
  constructor(realPath: string) {
    super(`${realPath} has edits that you have not read. Read the file again, then repeat your change.`);
  }
}

export async function readTextFile(realPath: string, findDocument: FindDocument): Promise<TextFile> {
  const bytes = readConfined(realPath);
  const document = findDocument(realPath);
  const codec = document?.codec ?? utf8(bytes);
  // Also for an unsaved buffer: one that was opened in the wrong encoding would garble the file when saved.
  const saved = bytes && (await decode(realPath, bytes, codec));
  const unsaved = document?.unsaved ?? false;
  return { realPath, text: document?.unsaved ? document.text() : saved, unsaved, bytes, codec };
}

/** What `content` becomes in this file: with its line endings, in its encoding. */
export async function conform(file: TextFile, content: string): Promise<{ text: string; bytes: Uint8Array }> {
  const text = withEndingsOf(file.text ?? "", file.bytes ? content.replace(/^\uFEFF/, "") : content);
  const bytes = await file.codec.encode(text);
  requireSize(file.realPath, bytes.length);
  if ((await file.codec.decode(bytes)) !== text.replace(/^\uFEFF/, "")) {
    throw new Error(`The new text has characters that ${file.codec.name}, the encoding of ${file.realPath}, lacks.`);
  }
  return { text, bytes };
}

/** Writes only if the file is still as it was read. */
export async function writeTextFile(
  file: TextFile,
  next: { text: string; bytes: Uint8Array },
  findDocument: FindDocument,
): Promise<void> {
  const document = findDocument(file.realPath);
  const buffer = document?.text();
  if (document?.unsaved ? buffer !== file.text : !isOnDisk(file, buffer)) throw new FileChanged(file.realPath);
  // A clean buffer that lags behind the disk cannot be saved. It reloads from the disk instead.
  if (document && buffer === file.text) await document.replace(next.text);
  else writeConfined(file.realPath, next.bytes);
}

/** Tells two states of a file's text apart, without keeping the text. */
export function digest(text: string | null): string {
  return text === null ? "missing" : hashOf(text);
}

/** Changes whenever the file on disk does. Costs no read. */
export function stamp(realPath: string): string {
  try {
    const stats = statSync(realPath, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : "missing";
  } catch {
    return "missing";
  }
}

function isOnDisk(file: TextFile, cleanBuffer: string | undefined): boolean {
  // The unsaved text that was read may have been saved since, which changes nothing for the user.
  if (file.unsaved) return cleanBuffer === file.text;
  const bytes = readConfined(file.realPath);
  return bytes && file.bytes ? bytes.equals(file.bytes) : bytes === file.bytes;
}

async function decode(realPath: string, bytes: Buffer, codec: Codec): Promise<string> {
  const text = await codec.decode(bytes);
  if (text.includes("\0") || !bytes.equals(await codec.encode(text))) {
    throw new Error(`${realPath} is not ${codec.name} text. To use it, open it in the editor with its own encoding.`);
  }
  return text;
}

function utf8(bytes: Buffer | null): Codec {
  const mark = bytes?.toString("utf8", 0, 3) === "\uFEFF" ? "\uFEFF" : "";
  return {
    name: "UTF-8",
    decode: (data) => new TextDecoder().decode(data),
    encode: (text) => Buffer.from(mark + text),
  };
}

/** A file with mixed endings, or with none yet, takes the text as it is given. */
function withEndingsOf(old: string, text: string): string {
  const [crlf, lf] = [old.includes("\r\n"), /(?<!\r)\n/.test(old)];
  return crlf === lf ? text : text.replace(/\r?\r?\n/g, crlf ? "\r\n" : "\n");
}
