import * as fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { storeFolder } from "../../src/snapshots/store";
import { MAX_FILE_BYTES } from "../../src/workspace/confined";
import { stamp } from "../../src/workspace/text-file";
import { asUser, useRepository } from "../support/sandbox";
import { createScratch, useScratch } from "../support/scratch";
import { describeTree, record } from "../support/trees";

const objects = (scratch) =>
  fs
    .readdirSync(join(storeFolder(scratch.state, scratch.workspace), "objects"), {
      recursive: true,
      withFileTypes: true,
    })
    .filter((entry) => entry.isFile());

describe.skipIf(process.platform === "win32")("snapshots", () => {
  test("random trees with random changes are restored exactly, turn by turn or at once, and the undo can be undone", () => {
    const path = fc
      .array(fc.constantFrom("a", "b", "c d", "é\n"), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join("/"));
    const step = fc.record({
      path,
      kind: fc.constantFrom("file", "file", "file", "folder", "link", "remove", "mode", "move"),
      other: fc.oneof(path, fc.constant("../outside")),
      bytes: fc.uint8Array({ maxLength: 6 }),
      mode: fc.constantFrom(0o700, 0o755, 0o750, 0o777),
    });
    const steps = fc.array(step, { maxLength: 12, size: "max" });
    const apply = (root, { path: name, kind, other, bytes, mode }) => {
      const target = join(root, name);
      for (const folder of name
        .split("/")
        .slice(0, -1)
        .map((_, index, parts) => join(root, ...parts.slice(0, index + 1)))) {
        if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
        fs.rmSync(folder, { force: true });
        fs.mkdirSync(folder);
      }
      const stats = fs.lstatSync(target, { throwIfNoEntry: false });
      if (kind === "mode") return stats && !stats.isSymbolicLink() && fs.chmodSync(target, mode);
      if (kind === "move")
        return (
          stats &&
          !fs.readdirSync(dirname(target)).includes("moved") &&
          fs.renameSync(target, join(dirname(target), "moved"))
        );
      if (!(kind === "file" && stats?.isFile())) fs.rmSync(target, { recursive: true, force: true });
      if (kind === "file") fs.writeFileSync(target, bytes);
      else if (kind === "folder") fs.mkdirSync(target, mode);
      else if (kind === "link") fs.symlinkSync(other, target);
    };
    fc.assert(
      fc.property(steps, steps, steps, fc.boolean(), (start, first, second, atOnce) => {
        const scratch = createScratch();
        try {
          const change = (all) => () => all.forEach((each) => apply(scratch.workspace, each));
          change(start)();
          const snapshots = record(scratch);
          const trees = [describeTree(scratch.workspace)];
          const turns = [first, second].flatMap((all) => {
            const turn = snapshots.turn(change(all));
            return turn.changes.length > 0 && trees.push(describeTree(scratch.workspace)) ? turn : [];
          });
          const undos = (atOnce ? turns.slice(0, 1) : turns.toReversed()).map(({ id }) =>
            snapshots.undo({ turn: id, andLater: atOnce }),
          );
          expect([describeTree(scratch.workspace), undos.flatMap(({ conflicts }) => conflicts)]).toEqual([
            trees[0],
            [],
          ]);
          for (const { undo } of undos.toReversed()) if (undo) snapshots.undo({ turn: undo.id });
          expect([describeTree(scratch.workspace), fs.readdirSync(scratch.outside)]).toEqual([trees.at(-1), []]);
        } finally {
          scratch.remove();
        }
      }),
      { numRuns: 200 },
    );
  });

  test("see a nested repository, an ignored secret, git's hooks and config, and a rewrite that keeps size and time", async () => {
    const scratch = useRepository({
      ".gitignore": ".env\ndist/\n*.log\n",
      ".env": "a",
      "dist/a.js": "",
      "node_modules/a/b.js": "",
      "same.txt": "one\n",
      "nested/a.log": "",
    });
    asUser(scratch, "git init -q nested; touch -d 2020-01-01 same.txt; sleep 0.05");
    const { causes, skipped } = record(scratch).turn(() =>
      asUser(
        scratch,
        "echo two > same.txt; touch -d 2020-01-01 same.txt; for f in .env dist/a.js node_modules/a/b.js b.log nested/a.log .git/hooks/pre-push; do echo x >> $f; done; git config core.pager evil; git commit -qm x --allow-empty",
      ),
    );
    expect(Object.keys(causes)).toEqual([".env", ".git/config", ".git/hooks/pre-push", "nested/a.log", "same.txt"]);
    expect(skipped.paths).toEqual(["dist", "b.log", "node_modules"].map(scratch.path));
  });

  test("do not take a changed ignore file for files that came or went", () => {
    const scratch = useScratch({ ".gitignore": "old/\n", "old/a": "", "src/a": "" });
    const snapshots = record(scratch);
    const ignoreSource = () => ["src/a", ".gitignore"].forEach((name) => scratch.write(name, "src/\n"));
    expect(Object.keys(snapshots.turn(ignoreSource).causes)).toEqual([".gitignore", "src/a"]);
    expect(
      Object.keys(snapshots.turn(() => ["old/a", "src/a"].forEach((name) => scratch.write(name, "x"))).causes),
    ).toEqual(["old/a"]);
  });

  test("lay a branch switch to git, but not a write that was committed or came after it", () => {
    const scratch = useRepository({ a: "1", b: "1" });
    asUser(
      scratch,
      "git add .; git commit -qm one; git checkout -qb other; mkdir .vscode; echo 2 | tee a c .vscode/tasks.json; git rm -q b; git add .; git commit -qm two; git checkout -q main",
    );
    const snapshots = record(scratch);
    const switched = snapshots.turn(() => asUser(scratch, "git checkout -q other; git branch -qu main; echo 3 > c"));
    expect(switched.causes).toMatchObject({ a: "git", b: "git", ".vscode/tasks.json": "git", c: "unapproved" });
    expect(switched.causes).not.toHaveProperty([".git/config"]);
    expect(snapshots.turn(() => asUser(scratch, "echo 4 > a; git commit -qam sneak")).causes).toEqual({
      a: "unapproved",
    });
  });

  test("count a save as the user's only while the file is as they saved it", () => {
    const scratch = useScratch();
    const saves = [];
    const save = (name) => saves.push([scratch.write(name, "mine"), stamp(scratch.path(name))]);
    const snapshots = record(scratch);
    const { causes } = snapshots.turn(
      () => {
        ["mine", "both"].forEach(save);
        ["both", "agent"].forEach((name) => scratch.write(name, "the agent's"));
      },
      () => ({ saves }),
    );
    expect(causes).toEqual({ mine: "user", both: "unapproved", agent: "unapproved" });
    expect(snapshots.undo().conflicts).toEqual([
      { path: scratch.path("both"), why: "you also saved it during the turn" },
    ]);
    expect(fs.readdirSync(scratch.workspace)).toEqual(["both", "mine"]);
  });

  test("undo leaves alone, and names, what changed since, has unsaved text, was too large, or lies behind a link", () => {
    const scratch = useScratch({
      since: "old",
      unsaved: "old",
      fine: "old",
      large: "old",
      "box/a": "old",
      "../outside/a": "new",
    });
    fs.truncateSync(scratch.path("large"), MAX_FILE_BYTES + 1);
    const snapshots = record(scratch);
    snapshots.turn(() => ["since", "unsaved", "fine", "large", "box/a"].forEach((name) => scratch.write(name, "new")));
    asUser(scratch, "echo later > since; rm -r box; ln -s ../outside box");
    const { conflicts } = snapshots.undo({ unsaved: [scratch.path("unsaved")] });
    expect(conflicts.map(({ why }) => why)).toEqual([
      "it has changed since",
      expect.stringContaining("too large"),
      "it has changed since",
      "it has unsaved text",
    ]);
    expect(["fine", "since", "unsaved", "large", "../outside/a"].map(scratch.read)).toEqual([
      "old",
      "later\n",
      "new",
      "new",
      "new",
    ]);
  });

  test("undo does not bring a deleted file back through a link, nor write content that is damaged", () => {
    const scratch = useScratch({ "box/a": "one", b: "two" });
    const snapshots = record(scratch);
    snapshots.turn(() => asUser(scratch, "rm box/a b"));
    asUser(scratch, "rmdir box; ln -s ../outside box");
    for (const { parentPath, name } of objects(scratch))
      if (scratch.read(join(parentPath, name)) === "two") fs.writeFileSync(join(parentPath, name), "tw");
    expect(snapshots.undo().conflicts.map(({ why }) => why)).toEqual([
      expect.stringContaining("no longer in the store"),
      expect.stringContaining("link"),
    ]);
    expect([fs.readdirSync(scratch.outside), scratch.exists("b")]).toEqual([[], false]);
  });

  test("undo of one file leaves the others, and going back past an edit of the user's is a conflict", () => {
    const scratch = useScratch({ a: "0", b: "0" });
    const snapshots = record(scratch);
    const first = snapshots.turn(() => ["a", "b", "new/c"].forEach((name) => scratch.write(name, "1")));
    snapshots.undo({ paths: [scratch.path("new/c")] });
    expect([fs.readdirSync(scratch.workspace), scratch.read("a")]).toEqual([["a", "b"], "1"]);
    scratch.write("b", "mine");
    snapshots.turn(() => ["a", "b"].forEach((name) => scratch.write(name, "2")));
    expect(snapshots.undo({ turn: first.id, andLater: true }).conflicts).toEqual([
      { path: scratch.path("b"), why: "it changed between the turns" },
    ]);
    expect(["a", "b"].map(scratch.read)).toEqual(["0", "2"]);
  });

  test("the store is private, keeps a content once, and prunes the oldest turns to stay under its quota", () => {
    const scratch = useScratch({ a: "x".repeat(1000), b: "x".repeat(1000) });
    const snapshots = record(scratch, { quota: 4500 });
    expect([objects(scratch).length, fs.statSync(join(scratch.state, "snapshots")).mode & 0o777]).toEqual([1, 0o700]);
    const turns = [1, 2, 3, 4, 5, 6].map((round) => snapshots.turn(() => scratch.write("a", `${round}`.repeat(1000))));
    expect(objects(scratch)).toHaveLength(4);
    expect([snapshots.undo({ turn: turns[0].id }).outcome, snapshots.undo().conflicts, scratch.read("a")[0]]).toEqual([
      "no-such-turn",
      [],
      "5",
    ]);
  });

  test("the quota is shared, and the workspace that was used longest ago goes first", () => {
    const [old, recent] = [useScratch({ a: "1".repeat(3000) }), useScratch({ a: "2".repeat(3000) })];
    record(old, { quota: 5000 }).recorder.close();
    record({ ...recent, state: old.state }, { quota: 5000 });
    expect([old, recent].map(({ workspace }) => fs.existsSync(storeFolder(old.state, workspace)))).toEqual([
      false,
      true,
    ]);
  });
});
