import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { openFolders } from "../../src/workspace/folders";
import { locate } from "../../src/workspace/locate";
import { useScratch } from "../support/scratch";

function places() {
  const scratch = useScratch({ "src/a.ts": "", "../outside/deep/x": "" });
  const scope = { workspace: openFolders([scratch.workspace]), readable: [], writable: [], state: scratch.state };
  const real = (path, kind: any = "read") =>
    locate([path], scratch.workspace, kind, scope).map(({ realPath }) => realPath);
  return { ...scratch, real };
}

test("a file that does not exist yet is placed below its nearest real folder", () => {
  const { real, link, outside } = places();
  link("out", outside);
  expect(real("out/new/a.txt")).toEqual([join(outside, "new/a.txt")]);
});

test("a dangling link leads where its target would be", () => {
  const { real, link, outside } = places();
  link("first", "second");
  link("second", "../outside/missing");
  expect(real("first/a.txt")).toEqual([join(outside, "missing/a.txt")]);
});

test("`..` after a link has both of its meanings", () => {
  const { real, link, outside, path } = places();
  link("deep", join(outside, "deep"));
  expect(real("deep/../a.txt")).toEqual([join(outside, "a.txt"), path("a.txt")]);
});

test("a link after a missing folder and `..` is still followed", () => {
  const { real, link, outside } = places();
  link("out", outside);
  expect(real("missing/../out/a.txt")).toEqual([join(outside, "a.txt")]);
});

test("a change to a link reaches the link as well as its target", () => {
  const { real, link, outside, path } = places();
  link("../outside/in", path("src/a.ts"));
  expect(real(join(outside, "in"), "delete")).toEqual([path("src/a.ts"), join(outside, "in")]);
});

test("`~` and file URLs mean what an agent would make of them", () => {
  const { real, outside } = places();
  expect(real("~/gatehouse-missing")).toEqual([join(homedir(), "gatehouse-missing")]);
  expect(real(pathToFileURL(join(outside, "a b")).href)).toEqual([join(outside, "a b")]);
});

test.each(["loop/a", "", "a\0b", "~root/a", "a/".repeat(3000)])("path %# leads nowhere known", (path) => {
  const { real, link } = places();
  link("loop", "loop");
  expect(real(path)).toEqual([null]);
});
