import { cpSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { listFiles, PackageManager } from "@vscode/vsce";
import spawn from "cross-spawn";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { cleanEnv } from "../support/cli";
import { useScratch } from "../support/scratch";

test("the .vsix is under 430 kB, and holds its icon, its licences and every file that its code loads", async () => {
  expect(statSync("gatehouse.vsix").size).toBeLessThan(430_000);
  const files = await listFiles({ packageManager: PackageManager.None });
  const scripts = files.filter((file) => file.endsWith(".js"));
  const loaded = scripts.flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/require\("\.\/([^"]+)"\)/g)].map(([, name]) => `dist/${name}`),
  );
  expect(loaded.length).toBeGreaterThan(0);
  expect(files).toEqual(expect.arrayContaining([manifest.icon, "LICENSE", "dist/THIRD-PARTY-LICENSES.txt", ...loaded]));
  const licences = readFileSync("dist/THIRD-PARTY-LICENSES.txt", "utf8");
  for (const name of ["@agentclientprotocol/sdk", "@vscode/codicons", "zod", "preact"])
    expect(licences).toContain(`${name} `);
});

test("the CLI, installed from its tarball away from the checkout, gates a turn and undoes it", () => {
  const scratch = useScratch({ "../prefix/package.json": "{}" });
  const run = (command, args, cwd) => {
    const { status, stdout, stderr } = spawn.sync(command, args, {
      cwd,
      env: { ...process.env, ...cleanEnv(scratch) },
      encoding: "utf8",
    });
    expect({ status, stderr }).toMatchObject({ status: 0 });
    return stdout;
  };
  // Packing builds, and other tests are using this checkout's build.
  const source = scratch.path("../source");
  for (const part of ["package.json", ".npmignore", "esbuild.mjs", "tsconfig.json", "src", "README.md", "LICENSE"])
    cpSync(part, `${source}/${part}`, { recursive: true });
  symlinkSync(resolve("node_modules"), `${source}/node_modules`, "junction");
  run("npm", ["pack", "--pack-destination", scratch.outside], source);
  const prefix = scratch.path("../prefix");
  run("npm", ["install", "--offline", "--no-audit", `${scratch.outside}/${readdirSync(scratch.outside)[0]}`], prefix);
  expect(readdirSync(`${prefix}/node_modules/gatehouse`).sort()).toEqual([
    "LICENSE",
    "README.md",
    "dist",
    "package.json",
  ]);

  const gatehouse = (...args) => run(`${prefix}/node_modules/.bin/gatehouse`, args, scratch.workspace);
  const settings = scratch.write(
    "../settings.json",
    '{ "gatehouse.profiles": { "mine": { "policy": "auto-approve" } } }',
  );
  expect(gatehouse("run", "--agent", "demo", "--profile", "mine", "--settings", settings, "Show me")).toMatch(
    /allowed[^]*denied/,
  );
  expect(scratch.exists("gatehouse-demo.md")).toBe(true);
  gatehouse("undo");
  expect([readdirSync(scratch.workspace), gatehouse("history", "--outcome", "denied")]).toEqual([
    [],
    expect.stringContaining("out of scope"),
  ]);
});
