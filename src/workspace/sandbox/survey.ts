import { sep } from "node:path";
import type { Context } from "../../policy/profile";
import { protectedMatcher } from "../../policy/protect";
import { holds } from "../../policy/scope";
import { entriesOf } from "../folders";
import { rootAbove, untracked } from "./repository";

const MAX_SURVEYED = 200_000;
const MAX_SECRETS = 200;
/** Other people's code, whose certificates and test keys are no secrets. */
const SKIPPED = new Set([".git", "node_modules", "site-packages", "__pycache__", ".venv", "target", ".tox"]);

export interface Survey {
  /** The secret files that git does not track. */
  secrets: string[];
  /** The root of each repository in or above the workspace. */
  repositories: string[];
  /** The workspace is too large to look at all of it. */
  cutShort: boolean;
}

/** Looks through the workspace, shallow folders first. */
export function survey({ profile, scope }: Context, home: string): Survey {
  const isSecret = protectedMatcher(profile.rules.filter(({ kind }) => kind === undefined));
  const roots = new Set(scope.workspace.flatMap(({ realPath }) => rootAbove(realPath, home) ?? []));
  const found: string[] = [];
  let seen = 0;
  for (const { realPath, ignoresCase } of scope.workspace) {
    const folders: [path: string, relative: string][] = [[realPath, ""]];
    for (const [folder, prefix] of folders) {
      if (seen > MAX_SURVEYED || found.length > MAX_SECRETS) break;
      for (const entry of entriesOf(folder)) {
        const { name } = entry;
        seen++;
        if (name === ".git") roots.add(folder);
        if (SKIPPED.has(name)) continue;
        if (entry.isDirectory()) folders.push([folder + sep + name, `${prefix}${name}/`]);
        else if (entry.isFile() && isSecret(prefix + name, ignoresCase)) found.push(folder + sep + name);
      }
    }
  }
  const repositories = [...roots].sort((a, b) => b.length - a.length);
  const rootOf = (file: string): string | undefined => repositories.find((root) => holds(root, file));
  const secrets = [...new Set(found.map(rootOf))].flatMap((root) => {
    const files = found.filter((file) => rootOf(file) === root);
    return root ? untracked(root, files) : files;
  });
  return { secrets, repositories, cutShort: seen > MAX_SURVEYED || found.length > MAX_SECRETS };
}
