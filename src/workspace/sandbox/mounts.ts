import { dirname } from "node:path";
import { isFolder } from "../folders";
import { realPath } from "../real-path";

export type Access = "write" | "read" | "hide";

export interface Mount {
  path: string;
  access: Access;
  folder: boolean;
}

/** What a sandbox does with each place, by real path. Of the places that hold a path, the deepest counts. */
export class Mounts {
  private readonly byPath = new Map<string, Mount>();

  /** A place that does not exist is passed over. */
  set(paths: readonly (string | undefined)[], access: Access): void {
    for (const given of paths) {
      const path = given && realPath(given);
      const folder = path ? isFolder(path) : undefined;
      if (path && folder !== undefined) this.byPath.set(path, { path, access, folder });
    }
  }

  /** Changes only those of the places that have the access `from`. */
  turn(paths: readonly string[], from: Access, to: Access): void {
    this.set(
      paths.filter((path) => this.accessTo(realPath(path) ?? path) === from),
      to,
    );
  }

  accessTo(path: string): Access {
    const above = dirname(path);
    return this.byPath.get(path)?.access ?? (above === path ? "read" : this.accessTo(above));
  }

  /** Outer places first. */
  list(): Mount[] {
    return [...this.byPath.values()].sort((a, b) => a.path.length - b.path.length);
  }
}
