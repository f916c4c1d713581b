import { afterAll, describe, expect, test } from "vitest";
import { parseSettings } from "../../src/settings/validate";
import { allow, deny, file, gateFor } from "../support/check";
import { createScratch } from "../support/scratch";

const scratch = createScratch({ "src/a.ts": "", "app/.env": "", "vault/plan.md": "", "config/dev": "" });
scratch.link(".env.local", "config/dev");
scratch.link("src/door", "../vault");
afterAll(scratch.remove);

const under = (policy, rules, options?) => gateFor(scratch, { policy, rules }, options);

describe("path rules", () => {
  test("an allow rule needs every location, by where it really leads", () => {
    const gate = under("ask", [{ decision: "allow", path: "src/**" }]);
    const given = [
      file("edit", "src/a.ts"),
      file("edit", "src/a.ts", "b.ts"),
      file("edit", "src/door/plan.md"),
      file("other"),
    ];
    expect(given.map(gate.decision)).toEqual(["allow", "ask", "ask", "ask"]);
  });

  test("an allow rule with a path covers no command and no fetch", () => {
    const gate = under("ask", [{ decision: "allow", path: "**" }]);
    const given = [{ ...file("execute", "src/a.ts"), command: "ls" }, file("fetch", "src/a.ts")];
    expect(given.map(gate.decision)).toEqual(["ask", "ask"]);
  });

  test.each([
    file("read", "src/a.ts", "vault/plan.md"),
    file("edit", "src/door/new.md"),
    file("delete", "vault"),
    file("move", "."),
    "cat vault/plan.md",
    "grep -r x .",
  ])("a deny rule holds against %j", (given) => {
    expect(under("auto-approve", [{ decision: "deny", path: "vault/**" }], {}).decision(given)).not.toBe("allow");
  });

  test("deny rules and protected files ignore case exactly where the disk does", () => {
    const given = [file("read", "VAULT/x"), file("edit", ".GIT/config"), "RM x"];
    const rules = [{ decision: "deny", path: "vault" }, deny("rm")];
    expect(given.map(under("auto-approve", rules, { ignoresCase: true }).decision)).toEqual(["deny", "ask", "deny"]);
    expect(given.map(under("auto-approve", rules).decision)).toEqual(["allow", "allow", "allow"]);
  });
});

describe("other fields", () => {
  const fetch = (url) => ({ kind: "fetch", url });

  test("a host is compared whole", () => {
    const gate = under("ask", [
      { decision: "allow", host: "Example.com" },
      { decision: "allow", host: "*.docs.test" },
    ]);
    const allowed = ["https://example.com./a", "example.com/a", "https://a.docs.test"];
    const asked = [
      "https://example.com.evil.test",
      "https://example.com@evil.test",
      "https://notexample.com",
      "https://example.com\\@evil.test",
      "https://evildocs.test",
    ];
    expect([...allowed, ...asked].filter((url) => gate.decision(fetch(url)) === "allow")).toEqual(allowed);
    expect(gate.decision("curl https://example.com")).toBe("ask");
  });

  test("a denied host is denied in a command too, and a fetch of an unknown host is asked", () => {
    const gate = under("auto-approve", [{ decision: "deny", host: "evil.test" }]);
    expect(
      [fetch("HTTP://EVIL.test:81"), "curl https://evil.test/x", fetch(undefined), "ls"].map(gate.decision),
    ).toEqual(["deny", "deny", "ask", "allow"]);
  });

  test.each([
    [{ agent: "mine" }, "allow"],
    [{ agent: "other" }, "ask"],
    [{ workspace: scratch.workspace }, "allow"],
    [{ workspace: scratch.outside }, "ask"],
    [{ tool: "BASH" }, "allow"],
    [{ tool: "zsh" }, "ask"],
    [{ kind: ["read", "execute"] }, "allow"],
    [{ kind: "read" }, "ask"],
  ])("%j must match too: %s", (fields, decision) => {
    expect(under("ask", [allow("make", fields)]).decision({ kind: "execute", tool: "bash", command: "make" })).toBe(
      decision,
    );
  });

  test("a path rule for one workspace folder opens nothing in another", () => {
    const gate = under("ask", [{ decision: "allow", path: "src/**", workspace: scratch.workspace }], {
      folders: [scratch.workspace, scratch.outside],
    });
    expect([file("edit", "src/b"), file("edit", "../outside/src/b")].map(gate.decision)).toEqual(["allow", "ask"]);
  });
});

describe("the strictest wins", () => {
  test("a workspace's ask rule beats the user's allow rule, and is named", () => {
    const gate = under("ask", [allow("make")], {
      restrict: { rules: [{ decision: "ask", command: "make", why: "It deploys." }] },
    });
    expect(gate.check("make")).toMatchObject({
      decision: "ask",
      rule: { why: "It deploys.", origin: "gatehouse.restrict.rules[0] in the workspace" },
    });
  });

  test("allow rules do not apply under deny, and an ask rule does not soften an allowlist", () => {
    expect(under("deny", [allow("make")]).check("make").reason).toBe("denied-by-policy");
    expect(under("allowlist", [{ decision: "ask", command: "make" }]).check("make").reason).toBe("not-allowlisted");
  });

  test("a built-in profile's rules are kept when the user adds some", () => {
    const gate = gateFor(scratch, { rules: [allow("make")] }, { name: "ask" });
    expect(gate.check("ls && make")).toMatchObject({
      decision: "allow",
      rule: { origin: "gatehouse.profiles.ask.rules[0]" },
    });
  });
});

describe("protected files", () => {
  const gate = gateFor(scratch, "auto-edit");

  test.each([
    ".git/hooks/pre-commit",
    ".git",
    "sub/.git/config",
    ".vscode/settings.json",
    "a.code-workspace",
    ".github/workflows/ci.yml",
    ".husky/pre-push",
    ".envrc",
    ".mcp.json",
    ".claude/settings.local.json",
    "opencode.json",
  ])("changing %s is asked, and reading it is not", (path) => {
    expect([file("edit", path), file("read", path)].map(gate.decision)).toEqual(["ask", "allow"]);
  });

  test.each([".env", "app/.env", ".env.production", ".env.local", "keys/id_ed25519", "tls.pem"])(
    "reading and changing %s are asked",
    (path) => {
      expect([file("edit", path), file("read", path)].map(gate.decision)).toEqual(["ask", "ask"]);
    },
  );

  test.each([
    ".env.example",
    ".env.local.sample",
    "keys/id_ed25519.pub",
    ".gitignore",
    ".github/CODEOWNERS",
    "src/env.ts",
  ])("%s is an ordinary file", (path) => {
    expect(gate.decision(file("edit", path))).toBe("allow");
  });

  test("so is a folder that holds one, when it is deleted or moved into place", () => {
    expect(
      [file("delete", "app"), file("move", "src", ".github"), file("delete", "config")].map(gate.decision),
    ).toEqual(["ask", "ask", "allow"]);
  });

  test("they bind auto-approve, a redirect, and a readable folder", () => {
    const auto = gateFor(scratch, { policy: "auto-approve", readable: [scratch.outside] });
    expect(["echo x > .git/config", "cat app/.env", file("read", "../outside/.env")].map(auto.decision)).toEqual([
      "ask",
      "ask",
      "ask",
    ]);
  });

  test("protect adds files, lifts built-ins one by one, and makes exceptions", () => {
    const protect = { "**/*.tfstate": true, Makefile: "changes", ".vscode/": false, ".env.test": false };
    const custom = gateFor(scratch, { policy: "auto-approve", protect });
    const given = [
      file("read", "a/b.tfstate"),
      file("edit", "Makefile"),
      file("edit", ".vscode/.env"),
      file("read", "Makefile"),
      file("edit", ".vscode/a"),
      file("read", ".env.test"),
    ];
    expect(given.map(custom.decision)).toEqual(["ask", "ask", "ask", "allow", "allow", "allow"]);
  });
});

test.each([
  [{ rules: [{ decision: "allow" }] }, "rules[0].decision"],
  [{ rules: [allow("npm run *")] }, "no wildcard"],
  [{ rules: [deny("make && make install")] }, "rules[0].command"],
  [{ rules: [{ decision: "deny", host: "https://evil.test" }] }, "rules[0].host"],
  [{ rules: [{ decision: "deny", path: "/etc/**" }] }, "rules[0].path"],
  [{ rules: [{ decision: "deny", comand: "rm" }] }, "rules[0].comand: no such setting"],
  [{ terminal: { outputLimit: "lots" } }, "terminal.outputLimit"],
  [{ terminal: { commandTimeout: "5" } }, "terminal.commandTimeout"],
])("%j is refused, and the key is named", (profile, key) => {
  expect(() => parseSettings({ profiles: { a: profile } }, "")).toThrow(key);
});

test("a restriction cannot hold an allow rule", () => {
  expect(() => parseSettings({ restrict: { rules: [allow("make")] } }, "")).toThrow(
    "gatehouse.restrict.rules[0].decision",
  );
});

test("a request that does several things is judged as each", () => {
  const gate = under("auto-approve", [{ decision: "deny", kind: "edit", path: "src/**" }]);
  expect(
    [file("delete", "src/a.ts"), { ...file("delete", "src/a.ts"), alsoKinds: ["edit"] }].map(gate.decision),
  ).toEqual(["allow", "deny"]);
});
