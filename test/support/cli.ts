import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { parseLines } from "./scratch";

export const CLI = resolve("dist/cli.js");

/** Only what a program needs to run, so that no key or setting of the developer's reaches it. */
export function cleanEnv(scratch, more = {}) {
  return { PATH: process.env.PATH, HOME: scratch.home, LANG: "C.UTF-8", GATEHOUSE_HOME: scratch.state, ...more };
}

export function settingsFile(scratch, settings) {
  const keys = Object.entries(settings).map(([key, value]) => [`gatehouse.${key}`, value]);
  return scratch.write("../settings.json", JSON.stringify(Object.fromEntries(keys)));
}

export function startProgram(scratch, command, args, env = {}) {
  const child = spawn(command, args, { cwd: scratch.workspace, env: cleanEnv(scratch, env) });
  const output = { stdout: "", stderr: "" };
  for (const pipe of ["stdout", "stderr"]) child[pipe].setEncoding("utf8").on("data", (text) => (output[pipe] += text));
  const done = once(child, "close").then(([code]) => ({
    code,
    ...output,
    json: (type) => parseLines(output.stdout).filter((line) => line.type === type),
  }));
  return { child, output, done };
}

export function cli(scratch, args, env = {}) {
  return startProgram(scratch, process.execPath, [CLI, ...args], env).done;
}
