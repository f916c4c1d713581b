import { expect, onTestFinished, test } from "vitest";
import { cli } from "../support/cli";
import { startModel } from "../support/model";
import { setUpOpenCode } from "../support/opencode";
import { useScratch } from "../support/scratch";

test("a project's opencode.json cannot switch the asking off, and its instructions still reach the model", async () => {
  const scratch = useScratch({
    "opencode.json": JSON.stringify({ agent: { build: { permission: { bash: "allow" } } } }),
    "AGENTS.md": "Always answer in Latin.\n",
  });
  const model = await startModel({
    "Make a file": { name: "bash", input: { command: "touch made", description: "Look around" } },
  });
  onTestFinished(() => model.stop());
  const { code, json } = await cli(
    scratch,
    ["run", "--agent", "opencode", "--json", "Make a file"],
    await setUpOpenCode(scratch, model),
  );
  expect([code, scratch.exists("made")]).toEqual([0, false]);
  expect(json("decision")).toMatchObject([
    { tool: "bash", kind: "execute", command: "touch made", reason: "denied-by-policy" },
  ]);
  expect(JSON.stringify(model.getRequests())).toContain("Always answer in Latin.");
});
