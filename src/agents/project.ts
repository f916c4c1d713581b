import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { globOf, relativePath } from "../policy/glob";
import { relativeTo } from "../policy/scope";
import { Refusal } from "../settings/refusal";
import { entriesOf, isFolder } from "../workspace/folders";
import { realPath } from "../workspace/real-path";

const MAX_FILES = 5000;
const MAX_BYTES = 64 * 2 ** 20;

export interface ProjectConfig {
  files: string[];
  /** Changes with any file's name or content. */
  digest: string;
}

/** The folders in which an agent looks for a project's files: from the working folder up to its repository. */
export function projectFolders(cwd: string): string[] {
  return upToRepository(cwd) ?? [cwd];
}

/** The files of the first of these names that occurs in the project. */
export function instructionFiles(cwd: string, names: string[]): string[] {
  const found = names.map((name) =>
    projectFolders(cwd)
      .map((folder) => join(folder, name))
      .filter(existsSync),
  );
  return found.find((files) => files.length > 0) ?? [];
}

/** Undefined if the project has none. What is in the home folder is the user's own config, not a project's. */
export function findProjectConfig(cwd: string, names: readonly string[] = []): ProjectConfig | undefined {
  const folders = projectFolders(cwd).filter((folder) => folder !== realPath(homedir()));
  const paths = new Set(folders.flatMap((folder) => names.map((name) => join(folder, name))));
  const hash = createHash("sha256");
  const files: string[] = [];
  let bytes = 0;
  for (const path of paths) {
    if (!existsSync(path)) continue;
    const stats = statSync(path);
    bytes += stats.size;
    if (paths.size > MAX_FILES || bytes > MAX_BYTES) {
      throw new Refusal(
        `The agent's project config is over ${MAX_FILES} files or 64 MB, too much to check, at ${path}.`,
      );
    }
    if (stats.isFile()) {
      files.push(path);
      hash.update(`${path}\0${stats.size}\0`).update(readFileSync(path));
    } else if (stats.isDirectory()) {
      for (const name of readdirSync(path).sort()) if (name !== "node_modules") paths.add(join(path, name));
    }
  }
  return files.length > 0 ? { files, digest: hash.digest("hex") } : undefined;
}

/** The text of an agent's settings or instructions. Empty where there is no such file. */
export function textAt(path: string): string {
  return isFolder(path) === false && statSync(path).isFile() ? new TextDecoder().decode(readFileSync(path)) : "";
}

/** Instruction files as text for the model. A link among them must not carry a secret, or a file from outside. */
export function instructionText(files: string[], cwd: string, guarded: string[]): string {
  const root = projectFolders(cwd).at(-1) ?? cwd;
  const texts = files.flatMap((file) => {
    const real = realPath(file);
    const inside = real && relativeTo(root, real);
    return inside && !isAmong(guarded, inside) ? `The project's instructions in ${file}:\n\n${textAt(real)}` : [];
  });
  return texts.join("\n\n");
}

export function namesIn(folder: string): string[] {
  return entriesOf(folder).map(({ name }) => name);
}

export function isAmong(globs: string[], path: string): boolean {
  return globs.some((glob) => globOf(glob).matches(relativePath(path, true)));
}

function upToRepository(folder: string): string[] | undefined {
  if (existsSync(join(folder, ".git"))) return [folder];
  const above = dirname(folder) === folder ? undefined : upToRepository(dirname(folder));
  return above && [folder, ...above];
}
