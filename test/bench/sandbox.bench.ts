import { expect, test } from "vitest";
import { cli, settingsFile } from "../support/cli";
import { useRepository } from "../support/sandbox";
import { script } from "../support/scratch";
import { median } from "./measure";

test("what the sandbox adds to a start", async () => {
  const rows = [];
  for (const files of [100, 5000, 50_000]) {
    const scratch = useRepository({ ".env": "" });
    for (let index = 0; index < files; index++)
      scratch.write(`src/p${index % 50}/m${Math.floor(index / 1000)}/file${index}.ts`, "");
    const profiles = {
      on: { policy: "auto-approve", sandbox: "required" },
      off: { policy: "auto-approve", sandbox: "off" },
    };
    const settings = settingsFile(scratch, { agents: { scripted: scratch.agent() }, profiles });
    const times = { on: [], off: [] };
    for (let round = 0; round < 9; round++) {
      for (const profile of ["on", "off"]) {
        const start = Date.now();
        const { code } = await cli(scratch, [
          "run",
          "--agent",
          "scripted",
          "--profile",
          profile,
          "--settings",
          settings,
          script(() => performance.timeOrigin),
        ]);
        expect(code).toBe(0);
        times[profile].push(scratch.returned().at(-1) - start);
      }
    }
    const [on, off] = [median(times.on), median(times.off)].map(Math.round);
    rows.push(`| ${files.toLocaleString("en")} files | ${on} | ${off} | ${on - off} |`);
  }
  process.stdout.write(
    `\n| Until the agent's process starts | Sandboxed, ms | Not, ms | Added, ms |\n|---|---|---|---|\n${rows.join("\n")}\n`,
  );
});
