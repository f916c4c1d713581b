import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, linkSync, readdirSync, statSync, truncateSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { MAX_FILE_BYTES, readConfined, writeConfined } from "../../src/workspace/confined";
import { useScratch } from "../support/scratch";

const SWAPPER = `
  const fs = require("node:fs");
  const attempt = (act, ...args) => { try { act(...args); } catch {} };
  console.log("swapping");
  for (let round = 0, end = Date.now() + 60000; Date.now() < end; round++) {
    attempt(fs.renameSync, "box", "parked" + round);
    attempt(fs.symlinkSync, "../outside", "box");
    attempt(fs.unlinkSync, "box");
    attempt(fs.renameSync, "parked" + round, "box");
  }`;

test.runIf(process.platform === "linux")(
  "nothing is read or written outside while a folder is swapped with a link",
  async () => {
    const scratch = useScratch({ "box/note": "inside", "../outside/note": "outside" });

    const swapper = spawn(process.execPath, ["-e", SWAPPER], { cwd: scratch.workspace });
    onTestFinished(async () => {
      swapper.kill();
      await once(swapper, "exit");
    });
    await once(swapper.stdout, "data");

    const seen = { written: 0, caught: 0, texts: new Set() };
    const attempt = (act) => {
      try {
        act();
      } catch (error) {
        if (/replaced by a link/.test(error.message)) seen.caught++;
      }
    };
    for (let round = 0; round < 100_000 && (round < 3000 || seen.caught < 50 || seen.written < 50); round++) {
      attempt(() => seen.texts.add(readConfined(scratch.path("box/note"))?.toString()));
      attempt(() => {
        writeConfined(scratch.path(round % 2 ? `box/${round}` : `box/${round}/new`), Buffer.from("x"));
        seen.written++;
      });
    }
    expect(readdirSync(scratch.outside)).toEqual(["note"]);
    expect(seen.texts).not.toContain("outside");
    expect(Math.min(seen.caught, seen.written)).toBeGreaterThanOrEqual(50);
  },
);

test.skipIf(process.platform === "win32")("a write keeps the file's mode, and leaves nothing behind", () => {
  const scratch = useScratch({ "run.sh": "old" });
  chmodSync(scratch.path("run.sh"), 0o750);
  writeConfined(scratch.path("run.sh"), Buffer.from("new"));
  expect(statSync(scratch.path("run.sh")).mode & 0o777).toBe(0o750);
  expect(readdirSync(scratch.workspace)).toEqual(["run.sh"]);
});

test("a write does not reach outside through a hard link", () => {
  const scratch = useScratch({ "../outside/shared": "old" });
  linkSync(scratch.path("../outside/shared"), scratch.path("shared"));
  writeConfined(scratch.path("shared"), Buffer.from("new"));
  expect([scratch.read("shared"), scratch.read("../outside/shared")]).toEqual(["new", "old"]);
});

test.skipIf(process.platform === "win32")("a folder, a pipe and a huge file are refused at once", () => {
  const scratch = useScratch({ "src/huge": "" });
  execFileSync("mkfifo", [scratch.path("pipe")]);
  truncateSync(scratch.path("src/huge"), MAX_FILE_BYTES + 1);
  expect(() => readConfined(scratch.path("src"))).toThrow("is a folder");
  expect(() => readConfined(scratch.path("pipe"))).toThrow("is not a regular file");
  expect(() => writeConfined(scratch.path("pipe"), Buffer.from(""))).toThrow("is not a regular file");
  expect(() => readConfined(scratch.path("src/huge"))).toThrow("over the limit of 16 MB");
});
