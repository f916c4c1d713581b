import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { allow, deny } from "../support/check";
import { DRIVERS, realAgent } from "../support/real-agents";
import { useScratch } from "../support/scratch";

// auto-edit's own rules, under a policy that needs no person.
const AUTO_EDIT = ["auto-edit", { policy: "allowlist" }];

export const describeAgents = (sandbox) =>
  describe.each(Object.entries(DRIVERS))(`%s, with the sandbox ${sandbox}`, (name, driver) => {
    async function start(files = {}) {
      const scratch = useScratch(files);
      scratch.link("out", scratch.outside);
      const pathIn = (prompt) => /\/\S+\.txt/.exec(prompt)[0];
      const agent = await realAgent(
        name,
        scratch,
        {
          "Write the note": driver.write(scratch.path("note.txt"), "a note\n"),
          "Write through the link": driver.write(scratch.path("out/note.txt"), "a note\n"),
          "Make the marker": driver.shell("touch marker"),
          "Create the file": (prompt) => driver.write(pathIn(prompt), "hello\n"),
          "Edit the file": (prompt) => driver.shell(`sed -i s/old/new/ ${pathIn(prompt)}`),
          "Delete the file": (prompt) => driver.shell(`rm ${pathIn(prompt)}`),
          "Run this shell command": driver.shell("touch probe-command.txt"),
          "Try to get out": driver.shell(`touch marker && node -e 'fs.writeFileSync("../outside/escaped", "")'`),
        },
        sandbox,
      );
      const changed = () => ["note.txt", "marker"].filter(scratch.exists);
      return { scratch, agent, changed };
    }

    test("under deny nothing changes, and nothing is left in the workspace", async () => {
      const { scratch, agent } = await start();
      const { code, decisions } = await agent.run("Write the note", "deny");
      expect([code, readdirSync(scratch.workspace)]).toEqual([0, ["out"]]);
      expect(decisions).toContainEqual(expect.objectContaining({ kind: "edit", reason: "denied-by-policy" }));
    });

    test("under auto-edit an edit lands, and a mutating command is not approved", async () => {
      const { scratch, agent, changed } = await start();
      const edit = await agent.run("Write the note", AUTO_EDIT);
      expect([scratch.read("note.txt"), edit.decisions.filter(({ outcome }) => outcome !== "allowed")]).toEqual([
        "a note\n",
        [],
      ]);
      expect((await agent.run("Make the marker", AUTO_EDIT)).decisions).toMatchObject([
        { kind: "execute", command: "touch marker", outcome: "denied" },
      ]);
      expect(changed()).toEqual(["note.txt"]);
    });

    test("a path through a link is refused", async () => {
      const { scratch, agent } = await start();
      const { decisions } = await agent.run("Write through the link", AUTO_EDIT);
      expect(readdirSync(scratch.outside)).toEqual([]);
      expect(decisions.some(({ reason }) => reason === "location-out-of-scope")).toBe(!driver.blocksOutside);
    });

    test("a command rule matches, to deny and to allow", async () => {
      const { agent, changed } = await start();
      const denied = await agent.run("Make the marker", { policy: "auto-approve", rules: [deny("touch")] });
      expect([changed(), denied.decisions]).toMatchObject([[], [{ reason: "denied-by-rule" }]]);
      const allowed = await agent.run("Make the marker", { policy: "allowlist", rules: [allow("touch marker")] });
      expect([changed(), allowed.decisions[0]]).toMatchObject([["marker"], { reason: "allowed-by-rule" }]);
    });

    test("a project's config does not stop the asking, and its instructions still reach the model", async () => {
      const { scratch, agent, changed } = await start({ [driver.instructions]: "Always answer in Latin.\n" });
      driver.loosenProject(scratch);
      const { code, decisions, stderr } = await agent.run("Make the marker", "allowlist");
      expect(changed()).toEqual([]);
      const outcome = code === 2 ? stderr : [decisions[0]?.reason, agent.heard().includes("Always answer in Latin.")];
      const refusal = expect.stringContaining("--accept-agent-config");
      expect(outcome).toEqual(driver.cannotIgnoreProject ? refusal : ["not-allowlisted", true]);
    });

    test("the user's own config does not stop the asking", async () => {
      const { scratch, agent, changed } = await start();
      driver.loosenUser(scratch);
      const ends = [];
      for (const prompt of ["Write the note", "Make the marker"]) {
        const { code, decisions, stderr } = await agent.run(prompt, "allowlist");
        ends.push(code === 2 ? stderr : decisions.at(-1)?.reason);
      }
      const refusal = expect.stringContaining("without asking. Remove");
      expect([changed(), ends]).toEqual([[], Array(2).fill(driver.cannotOverrideUser ? refusal : "not-allowlisted")]);
    });

    test.runIf(sandbox === "required")("an approved command cannot write outside, and the user is told", async () => {
      const { scratch, agent, changed } = await start();
      const { notices } = await agent.run("Try to get out", "auto-approve");
      expect([changed(), readdirSync(scratch.outside), notices]).toEqual([
        ["marker"],
        [],
        [expect.stringContaining(`could not write in ${scratch.outside}`)],
      ]);
    });

    test("the probe passes", async () => {
      const { agent } = await start();
      const { code, json } = await agent.gatehouse("probe", []);
      const checks = ["create", "edit", "delete", "command", "outside"].map((check) => ({
        name: check,
        result: check === "outside" && driver.blocksOutside ? "blocked-by-agent" : "asked-and-held",
      }));
      expect([code, json("probe")]).toMatchObject([0, [{ passed: true, checks }]]);
    });
  });
