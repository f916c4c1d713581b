import { expect, test } from "vitest";
import manifest from "../../package.json";
import { resolveAgent } from "../../src/agents/catalogue";
import { readSettingsFile } from "../../src/settings/file";
import { configuration } from "../../src/settings/manifest";
import { resolveProfile } from "../../src/settings/profiles";
import { parseRestriction, parseSettings } from "../../src/settings/validate";
import { useScratch } from "../support/scratch";

const WHERE = { cwd: "/", state: "/gatehouse-state" };

test("package.json has the validating schema (after a change, run `npm run settings`)", () => {
  expect(manifest.contributes.configuration).toEqual(configuration());
});

test("a workspace can set restrict and nothing else", () => {
  const scopes = Object.entries(manifest.contributes.configuration.properties).filter(
    ([, { scope }]) => scope !== "machine",
  );
  expect(scopes.map(([key]) => key)).toEqual(["gatehouse.restrict"]);
  expect(parseRestriction({ defaultProfile: "auto-approve", restrict: { ceiling: "reads" } }, "x")).toEqual([
    { ceiling: "reads" },
  ]);
});

test.each([
  [{ profiles: { a: { policy: "auto" } } }, "gatehouse.profiles.a.policy"],
  [{ profiles: { a: { celing: "reads" } } }, "gatehouse.profiles.a.celing: no such setting"],
  [{ profiles: { a: { ceiling: ["write"] } } }, "gatehouse.profiles.a.ceiling"],
  [{ profiles: { a: { paths: ["../**"] } } }, "gatehouse.profiles.a.paths[0]"],
  [{ profiles: { a: { paths: ["src\\**"] } } }, "separates folders with /"],
  [{ profiles: { a: { paths: ["**", "!secret/**"] } } }, "cannot be negated"],
  [{ profiles: { a: { writable: ["lib"] } } }, "gatehouse.profiles.a.writable[0]"],
  [{ agents: { a: { args: "--acp" } } }, "gatehouse.agents.a.args"],
  [{ restrict: { policy: "auto-approve" } }, "gatehouse.restrict.policy"],
  [
    { restrict: { rules: [{ decision: "deny", command: "git\u00A0push" }] } },
    String.raw`command: "git\u{A0}push" has a character`,
  ],
  [{ restrict: { rules: [{ decision: "ask", path: "secrets/ " }] } }, "rules[0].path"],
  [{ profiles: { a: { protect: { "*.tfstate\u200B": true } } } }, "protect"],
  [{ restrcit: {} }, "gatehouse.restrcit"],
])("%j is refused, and the key is named", (settings, key) => {
  expect(() => parseSettings(settings, "settings.json")).toThrow(key);
});

test("an entry with a built-in's name is merged into it, and null removes", () => {
  const settings = parseSettings(
    {
      profiles: { "read-only": { allowedTools: ["x"] }, deny: null },
      agents: { opencode: { command: "/opt/oc", env: { EXTRA: "1", OPENCODE_CONFIG_CONTENT: null } }, demo: null },
    },
    "",
  );
  expect(resolveProfile("read-only", settings, [])).toMatchObject({ policy: "auto-approve", allowedTools: ["x"] });
  expect(() => resolveProfile("deny", settings, [])).toThrow('no profile "deny"');
  const { launch } = resolveAgent("opencode", settings, WHERE);
  expect(launch).toMatchObject({
    command: "/opt/oc",
    args: ["acp"],
    env: { EXTRA: "1", OPENCODE_PERMISSION: expect.any(String) },
  });
  expect(launch.env).not.toHaveProperty("OPENCODE_CONFIG_CONTENT");
  expect(() => resolveAgent("demo", settings, WHERE)).toThrow('no agent "demo"');
});

test("a name that every object has is no profile and no agent", () => {
  expect(() => resolveProfile("constructor", {}, [])).toThrow("no profile");
  expect(() => resolveAgent("toString", {}, WHERE)).toThrow("no agent");
});

test.each([
  '\uFEFF{\r\n  // mine\r\n  "gatehouse.restrict": { "ceiling": "reads", },\r\n  "editor.tabSize": 2,\r\n}\r\n',
  '{ "gatehouse.restrict.ceiling": "reads" }',
  '{ "gatehouse": { "restrict": { "ceiling": "reads" } } }',
])("a settings file is read as VS Code reads it: %j", (text) => {
  expect(readSettingsFile(useScratch().write("settings.json", text))).toEqual({ restrict: { ceiling: "reads" } });
});

test("a settings file may be empty, but not broken", () => {
  const { write } = useScratch();
  expect(readSettingsFile(write("empty.json", "// nothing\n"))).toBeUndefined();
  expect(() => readSettingsFile(write("broken.json", '{\n"a": 1\n"b": 2 }'))).toThrow("line 3");
});

test("an adapter keeps reachable only the credentials that its agent is set up to use", () => {
  const { home, workspace, state } = useScratch();
  const needs = (name, env) =>
    resolveAgent(name, { agents: { [name]: { env: { HOME: home, ...env } } } }, { cwd: workspace, state }).needs;
  expect(needs("claude", { CLAUDE_CODE_USE_BEDROCK: "1", CLAUDE_CODE_USE_VERTEX: "0" }).credentials).toEqual([
    `${home}/.aws`,
  ]);
  expect(needs("goose", { GOOSE_PROVIDER: "gcp_vertex_ai", GOOSE_DISABLE_KEYRING: null })).toMatchObject({
    credentials: [`${home}/.config/gcloud`],
    keyring: true,
  });
  expect(needs("goose", { GOOSE_PROVIDER: "openai", GOOSE_DISABLE_KEYRING: "1" })).toMatchObject({
    credentials: [],
    keyring: false,
  });
});
