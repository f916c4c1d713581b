import { resolve } from "node:path";
import { changesOf } from "../session/changes-entry";
import { conflictLines, HEAD_MOVED, runUndo } from "../session/undo";
import { visible } from "../text/visible";
import { realPath } from "../workspace/real-path";
import { SNAPSHOT_WORKER, stateFolder } from "../workspace/state";
import { confirm } from "./confirm";
import { changeLines } from "./decision-text";
import { EXIT } from "./exit";
import { printJson } from "./output";

export interface UndoOptions {
  cwd: string;
  file?: string[];
  andLater?: boolean;
  yes?: boolean;
  json?: boolean;
}

export async function undo(turn: string | undefined, { cwd, file, andLater, yes, json }: UndoOptions): Promise<number> {
  const workspace = realPath(resolve(cwd)) ?? cwd;
  const state = realPath(stateFolder()) ?? stateFolder();
  const request = {
    state,
    workspace,
    turn,
    andLater,
    paths: file?.map((path) => resolve(workspace, path)),
    unsaved: [],
    despiteHead: yes,
  };
  const result = await runUndo(SNAPSHOT_WORKER, () => request, goesOn);
  if (!result) return EXIT.unsafe;
  const changes = result.undo && changesOf(result.undo);
  if (json)
    printJson({ type: "undo", turn: changes?.turn ?? null, files: changes?.files ?? [], conflicts: result.conflicts });
  else {
    const lines = [
      ...(changes ? changeLines(changes, workspace) : []),
      ...conflictLines(result, workspace).map(visible),
    ];
    process.stdout.write(`${lines.join("\n") || "Nothing to undo: the files are as they were before that turn."}\n`);
  }
  return result.conflicts.length > 0 ? EXIT.unsafe : EXIT.done;
}

function goesOn(): Promise<boolean> {
  process.stderr.write(
    `gatehouse: ${HEAD_MOVED}${process.stdin.isTTY ? "" : " Nothing was undone. To go on, add --yes."}\n`,
  );
  return confirm("Undo anyway?");
}
