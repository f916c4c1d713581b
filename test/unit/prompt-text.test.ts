import fc from "fast-check";
import { Lexer } from "marked";
import { expect, test } from "vitest";
import { placeDiff, sizeOf } from "../../src/session/change";
import { briefText } from "../../src/session/request-text";
import { inert, visible } from "../../src/text/visible";
import { Blocks } from "../../src/webview/chat/blocks";

const brief = (...values) =>
  briefText({ headline: "", warnings: [], facts: values.map((value) => ({ label: "Command", value })) });

test("hidden and direction characters are spelled out, and other letters are not", () => {
  expect(visible("a\u202Etxt.sh\u200B\u00A0\u3164\u{E0041}\x1b\n é日本")).toBe(
    "a\\u{202E}txt.sh\\u{200B}\\u{A0}\\u{3164}\\u{E0041}\\u{1B}\\n é日本",
  );
});

test("prose cannot steer a terminal, and keeps its emoji", () => {
  expect(inert("\x1b[2J\x9b👩‍💻\r\nok\r")).toBe("\\u{1B}[2J\\u{9B}👩‍💻\nok\\r");
});

test("a command cannot pose as another line of the dialog, or hide behind spaces", () => {
  expect(brief("ls\nTool: read   x")).toBe("Command: ls\\nTool: read␣␣␣x");
});

test("what does not fit is marked as cut", () => {
  expect(brief(`ls ${"a".repeat(5000)}; rm -r ~`)).toMatch(/^Command: ls a+… \[cut: 4,452 more characters\]$/);
  expect(
    brief(...Array(30).fill("x"))
      .split("\n")
      .at(-1),
  ).toBe("[cut: 21 more lines]");
});

test.each([
  ["a fragment is placed in its file", "b", "B\nB", "a\nb\nc\n", "+2 −1", true],
  ["a file that is said to be new is compared with the one that it replaces", null, "x\n", "a\nb\nc\n", "+1 −3", true],
  ["a new file is called so", null, "x\ny\n", null, "new file, +2", true],
  ["line endings are no change", "a\nb\n", "a\nB\n", "a\r\nb\r\n", "+1 −1", true],
  ["a fragment that is not in the file is shown as it came", "z\n", "y\n", "a\n", "+1 −1", false],
])("%s", (_, oldText, newText, current, size, whole) => {
  const change = placeDiff({ path: "a", oldText, newText }, "/a", current);
  expect([sizeOf(change), change.whole]).toEqual([size, whole]);
});

test("markdown that arrives in pieces is read as if it had come whole", () => {
  const pieces = [
    "# Title\n",
    "text ",
    "**bold**",
    "\n",
    "\n\n",
    "- item\n",
    "  more\n",
    "1. one\n",
    "```js\n",
    "```\n",
    "> quote\n",
    "| a |\n|---|\n",
    "===\n",
    "[x]",
    "[x]: https://example.com\n",
    "\r\n",
  ];
  const shape = (tokens) => JSON.stringify([...tokens].filter(({ type }) => type !== "space"));
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" }),
      fc.integer({ min: 1, max: 9 }),
      (parts, step) => {
        const [text, blocks] = [parts.join(""), new Blocks()];
        for (let end = 0; end < text.length; end += step) blocks.read(text.slice(0, end));
        expect(shape(blocks.read(text))).toBe(shape(Lexer.lex(text)));
      },
    ),
  );
});
