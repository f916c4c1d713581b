import { afterAll, describe, expect, test } from "vitest";
import { allow, deny, gateFor } from "../support/check";
import { createScratch } from "../support/scratch";

const scratch = createScratch({
  "src/a.ts": "",
  "build/a.o": "",
  "app/.env": "",
  "bare/HEAD": "",
  ".vscode/tasks.json": "",
  ".git/HEAD": "",
});
scratch.link("out", scratch.outside);
afterAll(scratch.remove);

const asking = (...rules) => gateFor(scratch, { policy: "ask", rules });

describe("allow rules", () => {
  const gate = asking(
    ...["git", "npm test", "npm run lint", "grep", "cd", "timeout", "sh", "curl"].map((prefix) => allow(prefix)),
    allow("npm run build", { exact: true }),
    deny("rm"),
  );

  test.each([
    "git log",
    "npm test -- -u",
    "'npm' \"te\"st",
    "npm run build",
    'npm run lint 2>&1 | grep "a\\|b"',
    "git log >/dev/null 2>&1 && (git status; npm test)",
    "cd src && git log -- ../build",
    "timeout 5 npm test",
    "sh -c 'git log'",
    "time npm test # && rm -r src",
    "git commit -m 'rm -r $(everything)'",
    `git commit -m '${"A long message. ".repeat(400)}'`,
    "git commit -F - <<'END'\n$(rm -r src)\nEND",
    "curl https://example.com/a",
  ])("cover %j", (line) => {
    expect(gate.decision(line)).toBe("allow");
  });

  test.each([
    "git log && touch x",
    "git log\ntouch x",
    "git log & touch x",
    "npm run build && npm publish",
    "npm run build --watch",
    "npm testing",
    "./git log",
    "sudo git log",
    "timeout 5 touch x",
    "sh -c 'touch x'",
    "GIT_PAGER=evil git log",
    "PATH=.; git log",
    "for PATH in .; do git log; done",
    "git() { git; }; git log",
    "git log $FLAGS",
    "git log $(git log)",
    "git add *",
    "git add {a,../b}",
    "git log 'unclosed",
    "git log > main.ts",
    "git log > $FILE",
    "git -C ../outside log",
    "git -C out log",
    "git --git-dir=/etc log",
    "grep -f/etc/passwd x",
    "grep x < ~/notes",
    "grep x app/.env",
    "git show HEAD:app/.env",
    "git add .vscode/tasks.json",
    "curl file:///etc/passwd",
    "cd src; git log -- ../x",
    "cd && git log",
    "cd out && git log",
    "cd bare && git status",
    "",
    `git log ${"x ".repeat(60_000)}`,
    `${"( ".repeat(200)}git log${" )".repeat(200)}`,
  ])("do not cover line %#", (line) => {
    expect(gate.decision(line), line.slice(0, 80)).toBe("ask");
  });

  test("a line for a shell that we do not parse is covered only word for word", () => {
    const foreign = (command) => ({ kind: "execute", command, foreignShell: true });
    const windows = asking(allow("git"), allow("Get-Item $env:TEMP", { exact: true }));
    expect([windows.decision(foreign("git log")), windows.decision(foreign("Get-Item $env:TEMP"))]).toEqual([
      "ask",
      "allow",
    ]);
  });

  test("variables that come with a command count as leading assignments", () => {
    expect(gate.decision({ kind: "execute", command: "git log", env: { GIT_PAGER: "evil" } })).toBe("ask");
  });

  test("an allow rule for a command does not cover another tool's `command` argument", () => {
    expect(gate.decision({ kind: "other", command: "git log" })).toBe("ask");
  });
});

describe("deny rules under auto-approve", () => {
  const gate = gateFor(scratch, { policy: "auto-approve", rules: [deny("rm"), deny("git push --force")] });

  test.each([
    "cd build && rm a.o",
    "/bin/rm a",
    "r\\m a",
    "$'\\x72m' a",
    "echo $(rm a)",
    'echo "`rm a`"',
    "cat <(rm a)",
    "cat <<END\n$(rm a)\nEND",
    "X=$(rm a)",
    "bash -lc 'sh -c \"rm a\"'",
    "eval rm a",
    "env -i A=1 rm a",
    "sudo -u root nice -n5 rm a",
    "ls | xargs -0 -n 1 rm",
    "time rm a",
    "timeout -s KILL 5 rm a",
    "find . -exec rm {} +",
    "if true; then f() { rm a; }; fi",
    "git push --force origin",
  ])("deny %j", (line) => {
    expect(gate.check(line)).toMatchObject({ decision: "deny", reason: "denied-by-rule" });
  });

  test.each([
    "$CMD a",
    "r? a",
    "{rm,a}",
    'sh -c "$X"',
    "echo rm a | sh",
    "env -S 'rm a'",
    "ls | xargs -I X X a",
    "trap 'rm a' EXIT",
    "x='a[$(rm a)]'; echo $((x))",
    "pwsh -c 'rm a'",
    "git $WHAT --force",
    "git -C . push --force",
    "git push origin --force",
    "echo 'unclosed",
  ])("ask about %j, which cannot be judged", (line) => {
    expect(gate.decision(line)).toBe("ask");
  });

  test.each([
    "echo rm",
    "git rm a",
    "rmdir a",
    "xargs grep rm",
    "git push origin",
    "ls $HOME *.ts",
    "command -v rm",
    "echo $((1 + 2))",
  ])("leave %j alone", (line) => {
    expect(gate.decision(line)).toBe("allow");
  });

  test("a command that is not told, or is for another shell, is asked", () => {
    expect([
      gate.decision({ kind: "execute" }),
      gate.decision({ kind: "execute", command: "dir", foreignShell: true }),
    ]).toEqual(["ask", "ask"]);
  });

  test("with no such rules, what cannot be judged is approved", () => {
    expect(gateFor(scratch, "auto-approve").decision("$CMD a")).toBe("allow");
  });
});

describe("a redirect is an edit of its file", () => {
  const gate = asking(allow("git show"), allow("cd"), { decision: "allow", kind: "edit", path: "build/**" });

  test.each([
    ["git show > build/log", "allow"],
    ["cd build && git show >> log", "allow"],
    ["git show &> src/a.ts", "ask"],
    ["cd build; git show > log", "ask"],
    ["cd build || git show > log", "ask"],
    ["(cd build) && git show > log", "ask"],
    ["git show > ../notes.txt", "deny"],
    ["git show >& out/x", "deny"],
    ["cd src && git show > ../../x", "deny"],
    ["{ git show; } > ~/x", "deny"],
    ["sh -c 'git show > /etc/x'", "deny"],
  ])("%j: %s", (line, decision) => {
    expect(gate.decision(line)).toBe(decision);
  });

  test("it needs edit in the ceiling, and is listed with the locations", () => {
    expect(gateFor(scratch, { policy: "auto-approve", ceiling: ["execute"] }).check("ls > x")).toMatchObject({
      reason: "above-ceiling",
      locations: [{ realPath: scratch.path("x") }],
    });
  });
});

describe("the built-in commands that only look", () => {
  const gate = gateFor(scratch, "ask");

  test.each([
    "ls -la src",
    "cat src/a.ts | head -3",
    "grep -rn TODO src",
    "rg TODO",
    "git status",
    "git diff --stat HEAD~1",
    "git log --oneline -5",
    "find . -name '*.ts'",
  ])("%j is approved", (line) => {
    expect(gate.decision(line)).toBe("allow");
  });

  test.each([
    "git diff --output=x",
    "git log --outp x",
    "git -c core.pager=evil log",
    "git branch -D main",
    "find . -delete",
    "find . -exec ls {} +",
    "sort -no x src/a.ts",
    "rg --pre evil x",
    "cat app/.env",
    "grep -r KEY .",
    "grep -r KEY",
    "grep -r -m 1 KEY",
    "rg --hidden KEY app",
    "echo x > src/a.ts",
  ])("%j is asked", (line) => {
    expect(gate.decision(line)).toBe("ask");
  });
});
