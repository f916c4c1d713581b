import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS } from "../../src/policy/action";
import { decide } from "../../src/policy/decide";
import { action, at, context, OPTIONS } from "../support/gate";

function answer(fields, profile, overrides = []) {
  const verdict = decide(action(fields), context(profile, overrides));
  return verdict.decision === "ask" ? "ask" : verdict.reason;
}

const AUTO = { policy: "auto-approve" };
const LIB = resolve("/work/lib");

describe("policies", () => {
  test.each([
    ["deny", ["edit"], "denied-by-policy"],
    ["allowlist", ["EDIT"], "allowed-by-rule"],
    ["allowlist", ["edi", "edit_file", "*"], "not-allowlisted"],
    ["auto-approve", [], "allowed-by-policy"],
    ["ask", ["Edit"], "allowed-by-rule"],
    ["ask", [], "ask"],
  ])("%s with the tools %j answers %s", (policy, allowedTools, expected) => {
    expect(answer({}, { policy, allowedTools })).toBe(expected);
  });

  test("a profile that names no policy denies", () => {
    expect(answer({}, {})).toBe("denied-by-policy");
  });

  test("a title is no tool name", () => {
    expect(answer({ tool: undefined, title: "edit" }, { policy: "allowlist", allowedTools: ["edit"] })).toBe(
      "not-allowlisted",
    );
  });

  test("a change that names no file is approved by no policy", () => {
    expect(answer({ locations: [] }, AUTO)).toBe("ask");
    expect(answer({ locations: [] }, { policy: "allowlist", allowedTools: ["edit"] })).toBe("not-allowlisted");
  });

  test("a command that cannot be read is not approved by its tool's name", () => {
    expect(answer({ kind: "execute", tool: "bash" }, { policy: "ask", allowedTools: ["bash"] })).toBe("ask");
  });
});

describe("ceilings", () => {
  const admitted = (ceiling, overrides = []) =>
    KINDS.filter((kind) => answer({ kind }, { ...AUTO, ceiling }, overrides) !== "above-ceiling");

  test.each([
    ["none", []],
    ["reads", ["read", "search", "think"]],
    ["edits", ["edit", "delete", "move"]],
    ["reads-and-edits", ["read", "search", "think", "edit", "delete", "move"]],
    ["unrestricted", KINDS],
    [["fetch"], ["fetch"]],
  ])("%j admits exactly its kinds", (ceiling, kinds) => {
    expect(admitted(ceiling)).toEqual(kinds);
  });

  test("reads over an edits profile grants nothing", () => {
    expect(admitted("edits", [{ ceiling: "reads" }])).toEqual([]);
  });

  test("a diff does not carry a command past the ceiling", () => {
    expect(answer({ command: "rm -r src" }, { ...AUTO, ceiling: "edits" })).toBe("above-ceiling");
  });

  test("nobody is asked about what they could not grant", () => {
    expect(answer({}, { policy: "ask", ceiling: "reads" })).toBe("above-ceiling");
    expect(answer({ locations: [at("../x")] }, { policy: "ask" })).toBe("location-out-of-scope");
  });
});

describe("scope", () => {
  test.each([
    ["edit", "../project-2/a", {}, false],
    ["edit", "..data", {}, true],
    ["edit", ".state/history/a.jsonl", {}, false],
    ["edit", "src/a.ts", { paths: ["docs/**"] }, false],
    ["read", "src/a.ts", { paths: ["docs/**"] }, true],
    ["edit", "docs/.hidden/a.md", { paths: ["docs/**"] }, true],
    ["edit", "docs/a.md", { paths: ["./docs/"] }, true],
    ["edit", "docs/a.md", { paths: ["docs"] }, true],
    ["edit", "docs/deep/a.md", { paths: ["docs/*"] }, false],
    ["edit", "app/(auth)/a.ts", { paths: ["app/(auth)/**"] }, true],
    ["edit", "src/a.ts", { paths: [] }, false],
    ["read", "../lib/a", { readable: [LIB] }, true],
    ["delete", "../lib/a", { readable: [LIB] }, false],
    ["edit", "../lib/a", { writable: [LIB], paths: ["docs/**"] }, true],
  ])("%s of %s under %j is in scope: %s", (kind, path, profile, inScope) => {
    expect(answer({ kind, locations: [at(path)] }, { ...AUTO, ...profile })).toBe(
      inScope ? "allowed-by-policy" : "location-out-of-scope",
    );
  });

  test("an override's paths leave a writable folder readable only", () => {
    const outside = (kind) =>
      answer({ kind, locations: [at("../lib/a")] }, { ...AUTO, writable: [LIB] }, [{ paths: ["**"] }]);
    expect([outside("edit"), outside("read")]).toEqual(["location-out-of-scope", "allowed-by-policy"]);
  });

  test("one location that leads nowhere known refuses the whole action", () => {
    expect(answer({ locations: [at("a"), { path: "loop", realPath: null }] }, AUTO)).toBe("location-out-of-scope");
  });
});

describe("options", () => {
  test("with no one-time approval on offer, nothing is approved or asked", () => {
    const options = OPTIONS.filter(({ kind }) => kind !== "allow_once");
    expect([answer({ options }, AUTO), answer({ options }, "ask")]).toEqual([
      "no-selectable-option",
      "no-selectable-option",
    ]);
  });

  test("a person chooses among several one-time approvals", () => {
    expect(answer({ options: [...OPTIONS, { optionId: "b", name: "B", kind: "allow_once" }] }, AUTO)).toBe("ask");
  });
});

describe("lending", () => {
  test.each([
    ["read", { policy: "allowlist" }, "allowed-by-policy"],
    ["read", { policy: "deny" }, "not-lent"],
    ["read", { ...AUTO, filesystem: "off" }, "not-lent"],
    ["read", { ...AUTO, ceiling: "edits" }, "not-lent"],
    ["write", { policy: "ask" }, "ask"],
    ["write", { policy: "allowlist" }, "not-allowlisted"],
    ["write", { ...AUTO, filesystem: "read" }, "not-lent"],
    ["write", { ...AUTO, ceiling: "reads" }, "not-lent"],
  ])("a lent %s under %j: %s", (source, profile, expected) => {
    expect(answer({ source, kind: source === "read" ? "read" : "edit", options: [] }, profile)).toBe(expected);
  });
});
