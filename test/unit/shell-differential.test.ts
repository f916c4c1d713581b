import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { allCommands, programOf } from "../../src/policy/shell/line";
import { parseLine } from "../../src/policy/shell/parse";
import { useScratch } from "../support/scratch";

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// In a template, @ is a marker's name, and % a whole line.
const SIMPLE = [
  "@",
  "@ a b",
  "'@'",
  '"@"',
  "\\@",
  "$'@'",
  "@''",
  "@ '; m0'",
  '@ "\\$(m0)"',
  "@ # ; m0\n:",
  "@ a#b",
  "@ \\\n a",
  "X=1 @",
  "$BIN/@",
  ">f1 @",
  "env @",
  "env -u X Y=1 @",
  "command @",
  "nice -n 1 @",
  "timeout 9 @",
  "time @",
  "nohup @",
  "echo a | xargs -n1 @",
  "stdbuf -oL @",
  "find . -maxdepth 0 -exec @ {} ';'",
  "x=@; $x",
  "{@,a}",
  "echo @ | sh",
  "x='a[$(@)]'; : $((x))",
  "test -v 'a[$(@)]'",
  "trap @ EXIT",
  "@ > f2",
  "@ >> 'f 3'",
  "@ 2>&1",
  "@ &> f4",
  "@ >& f5",
  "@ >| f6",
  "@ 3<> f7",
  "cd d",
  "cd d && @ > f8",
  "cd missing",
  "false",
  "cd d; @ > f9",
];
const NESTED = [
  "% && %",
  "% || %",
  "%; %",
  "%\n%",
  "% | %",
  "% |& %",
  "( % )",
  "{ %; }",
  "! { %; }",
  "{ %; } > f10",
  "{ %; } & wait",
  ": $( % )",
  ': "$( % )"',
  "X=$( % )",
  ": ${U:-$( % )}",
  ': "${U:-"$( % )"}"',
  "a=( $( % ) )",
  "cat <( % )",
  'cat <<< "$( % )"',
  "if %; then %; else %; fi",
  "for i in 1 2; do %; done",
  "while %; do break; done",
  "case a in a) %;; esac",
  "f() { %; }; f",
  "[[ -n $( % ) ]]",
  "{ cat <<E\n$( % )\nE\n}",
  "{ cat <<'E'\n$(m0)\nE\n%; }",
  ": $(( $( % ) + 1 ))",
];
const QUOTED = [
  (line) => `bash -c ${quote(line)}`,
  (line) => `eval ${quote(line)}`,
  (line) => `: \`${line.replace(/[\\`$]/g, "\\$&")}\``,
];

const { line } = fc.letrec((tie) => ({
  line: fc.oneof(
    { maxDepth: 3, depthSize: "xlarge" },
    { weight: 2, arbitrary: fc.constantFrom(...SIMPLE) },
    {
      weight: 6,
      arbitrary: fc
        .tuple(fc.constantFrom(...NESTED), tie("line"), tie("line"), tie("line"))
        .map(([form, ...parts]) => form.replaceAll("%", () => parts.pop() as string)),
    },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom(...QUOTED), tie("line")).map(([wrap, inner]) => wrap(inner)) },
  ),
}));

test.runIf(process.platform === "linux")(
  "no command that bash runs, and no file that it writes, is missing from what was judged",
  () => {
    const scratch = useScratch();
    for (let index = 0; index < 30; index++)
      chmodSync(scratch.write(`../bin/m${index}`, `#!/bin/sh\necho m${index} >> "$RAN"\n`), 0o755);
    const [bin, ran] = [scratch.path("../bin"), scratch.path("../ran")];
    const totals = { commands: 0, files: 0 };

    fc.assert(
      fc.property(line, (template: string) => {
        let count = 0;
        const text = template.replaceAll("@", () => `m${(count++ % 29) + 1}`).replaceAll("$BIN", bin);
        for (const path of [scratch.workspace, ran]) rmSync(path, { recursive: true, force: true });
        mkdirSync(scratch.path("d/d"), { recursive: true });
        // Reading the pipes to their end waits for whatever the line left in the background.
        spawnSync("bash", ["-c", text], {
          cwd: scratch.workspace,
          env: { PATH: `${bin}:${process.env.PATH}`, RAN: ran },
          stdio: ["ignore", "pipe", "pipe"],
          timeout: 10_000,
        });

        const judged = parseLine(text);
        if (judged.incomplete) return judged.opaque !== undefined;
        const run = existsSync(ran) ? scratch.read(ran).trim().split("\n") : [];
        expect(
          allCommands(judged.commands).map(({ words }) => programOf(words[0])),
          text,
        ).toEqual(expect.arrayContaining(run));
        totals.commands += run.length;

        const entries = readdirSync(scratch.workspace, { recursive: true, withFileTypes: true });
        for (const { name, parentPath } of entries.filter((entry) => entry.isFile())) {
          const named = judged.redirects.filter(({ target, writes }) => writes && target === name);
          const placed = named.some(
            ({ where }) => where === null || resolve(scratch.workspace, where, name) === join(parentPath, name),
          );
          expect(placed, text).toBe(true);
          totals.files++;
        }
        return true;
      }),
      { numRuns: 800 },
    );
    // Most lines must have been judged, or the above proves little.
    expect(totals.commands).toBeGreaterThan(200);
    expect(totals.files).toBeGreaterThan(50);
  },
);
