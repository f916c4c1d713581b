import * as fs from "node:fs";
import { join } from "node:path";
import { protectionRules } from "../../src/policy/protect";
import { Recorder } from "../../src/snapshots/recorder";
import { undo } from "../../src/snapshots/undo";

const NOTHING = { paths: [], commands: [] };

/** Everything about a tree that undo must put back. */
export function describeTree(root, prefix = "") {
  return Object.fromEntries(
    fs.readdirSync(join(root, prefix)).flatMap((name) => {
      const [relative, path] = [join(prefix, name), join(root, prefix, name)];
      const stats = fs.lstatSync(path);
      if (stats.isSymbolicLink()) return [[relative, `link ${fs.readlinkSync(path)}`]];
      const own = [relative, `${stats.mode.toString(8)} ${stats.isFile() ? fs.readFileSync(path, "hex") : ""}`];
      return stats.isDirectory() ? [own, ...Object.entries(describeTree(root, relative))] : [own];
    }),
  );
}

/** The snapshots of a scratch workspace, taken in this thread. */
export function record(scratch, limits = {}) {
  const protections = protectionRules({});
  const folders = [{ realPath: scratch.workspace, ignoresCase: false }];
  const recorder = new Recorder({
    state: scratch.state,
    session: "s",
    folders,
    protections,
    quota: 2 ** 32,
    maxFiles: 1e6,
    ...limits,
  });
  recorder.start();
  const begin = () => recorder.begin(crypto.randomUUID(), protections);
  return {
    recorder,
    begin,
    turn(act, evidence = () => ({})) {
      begin();
      act();
      const { turn, skipped } = recorder.end({ own: NOTHING, others: NOTHING, saves: [], ...evidence() });
      const causes = Object.fromEntries(
        turn.changes.map(({ path, cause }) => [path.slice(scratch.workspace.length + 1), cause]),
      );
      return { ...turn, skipped, causes };
    },
    undo: (request = {}): any => undo({ state: scratch.state, workspace: scratch.workspace, unsaved: [], ...request }),
  };
}
