import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { isSameFile } from "./folders";
import { isMissing } from "./real-path";

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, O_DIRECTORY, W_OK } = fs.constants;

export const MAX_FILE_BYTES = 16 * 2 ** 20;

/** Linux can name an open file or folder by its descriptor, a name that no later rename or link can redirect. */
const BY_DESCRIPTOR = process.platform === "linux";

/** The bytes of the file at exactly this real path, or null if there is none. */
export function readConfined(realPath: string): Buffer | null {
  let descriptor: number;
  try {
    // Without O_NONBLOCK, opening a pipe waits for a writer.
    descriptor = fs.openSync(realPath, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  } catch (error) {
    if (isMissing(error)) return null;
    throw error;
  }
  try {
    verify(realPath, BY_DESCRIPTOR ? nameOf(descriptor) : realPath);
    const stats = fs.fstatSync(descriptor);
    requireFile(realPath, stats);
    requireSize(realPath, stats.size);
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Replaces or creates the file at exactly this real path, whole or not at all. */
export function writeConfined(realPath: string, bytes: Uint8Array): void {
  inFolder(dirname(realPath), (folder) => {
    const target = join(folder, basename(realPath));
    const old = fs.lstatSync(target, { throwIfNoEntry: false });
    if (old) {
      requireFile(realPath, old);
      // A rename would replace a read-only file without complaint.
      fs.accessSync(target, W_OK);
    }
    const temporary = join(folder, `.gatehouse-${randomUUID()}.tmp`);
    try {
      create(temporary, bytes, old);
      if (!BY_DESCRIPTOR) verify(dirname(realPath), folder);
      fs.renameSync(temporary, target);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  });
}

export function requireSize(realPath: string, size: number): void {
  if (size > MAX_FILE_BYTES) throw new Error(`${realPath} is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MB.`);
}

function create(path: string, bytes: Uint8Array, like: fs.Stats | undefined): void {
  const descriptor = fs.openSync(path, "wx", like ? 0o600 : 0o666);
  try {
    fs.writeFileSync(descriptor, bytes);
    if (!like) return;
    if (process.getuid?.() === 0) fs.fchownSync(descriptor, like.uid, like.gid);
    fs.fchmodSync(descriptor, like.mode & 0o777);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Runs `use` with a verified name for the folder. A missing folder is made through its verified parent. */
export function inFolder(realPath: string, use: (folder: string) => void): void {
  if (!fs.existsSync(realPath) && dirname(realPath) !== realPath) {
    inFolder(dirname(realPath), (parent) => makeFolder(join(parent, basename(realPath))));
  }
  const descriptor = BY_DESCRIPTOR ? fs.openSync(realPath, O_RDONLY | O_DIRECTORY) : undefined;
  try {
    const folder = descriptor === undefined ? realPath : nameOf(descriptor);
    verify(realPath, folder);
    use(folder);
  } catch (error) {
    // The descriptor's name means nothing to whoever reads the error.
    if (error instanceof Error) error.message = error.message.replace(/\/proc\/self\/fd\/\d+/g, () => realPath);
    throw error;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** With `recursive`, Node would try for ever in a parent that was deleted while it was open. */
function makeFolder(path: string): void {
  try {
    fs.mkdirSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

function nameOf(descriptor: number): string {
  return `/proc/self/fd/${descriptor}`;
}

function verify(realPath: string, name: string): void {
  const actual = BY_DESCRIPTOR ? fs.readlinkSync(name) : fs.realpathSync.native(name);
  if (actual === realPath) return;
  // On a disk that ignores case, the same file may answer under the spelling that it was created with.
  if (actual.toLowerCase() === realPath.toLowerCase() && isSpelling(realPath, actual)) return;
  throw new Error(`${realPath} was moved or replaced by a link while it was in use.`);
}

function isSpelling(realPath: string, actual: string): boolean {
  return BY_DESCRIPTOR && fs.realpathSync.native(realPath) === realPath && isSameFile(realPath, actual);
}

function requireFile(realPath: string, stats: fs.Stats): void {
  if (!stats.isFile()) throw new Error(`${realPath} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
}
