import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { readConfined } from "../workspace/confined";
import type { FileState } from "./format";

/** Undefined for what is missing or cannot be reached. */
export function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The time of the last change is part of it, since no program can set that back. */
export function stampOf(stats: Stats): string {
  return stats.isDirectory() ? `d${stats.mode}` : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** Null for a socket, a pipe or a device. `keep` takes a file's content and returns its hash. */
export function stateAt(path: string, stats: Stats | undefined, keep: (bytes: Buffer) => string): FileState | null {
  if (!stats) return null;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { type: "folder", mode };
  if (!stats.isFile() && !stats.isSymbolicLink()) return null;
  let bytes: Buffer | null;
  try {
    if (stats.isSymbolicLink()) return { type: "link", target: readlinkSync(path) };
    bytes = readConfined(path);
  } catch {
    return { type: "unkept", mode, size: stats.size, stamp: stampOf(stats) };
  }
  return bytes && { type: "file", mode, size: bytes.length, hash: keep(bytes) };
}
