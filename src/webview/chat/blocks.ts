import { Lexer, type Token } from "marked";

/** Splits a growing markdown text into blocks, reading again only the last two, which more text can still change. */
export class Blocks {
  private settled: Token[] = [];
  private settledText = "";

  read(markdown: string): Token[] {
    const text = markdown.replace(/\r\n?/g, "\n");
    // A definition changes how the links before it are read.
    if (!text.startsWith(this.settledText) || /^ {0,3}\[[^\]\n]+\]:/m.test(text.slice(this.settledText.length))) {
      [this.settled, this.settledText] = [[], ""];
    }
    const rest = text.slice(this.settledText.length);
    const tokens = Lexer.lex(rest);
    const all = [...this.settled, ...tokens];
    const blocks = tokens.flatMap(({ type }, index) => (type === "space" ? [] : index));
    const done = tokens.slice(0, blocks.at(-2) ?? 0);
    const doneText = done.map(({ raw }) => raw).join("");
    if (rest.startsWith(doneText) && Object.keys(tokens.links).length === 0) {
      this.settled = [...this.settled, ...done];
      this.settledText += doneText;
    }
    return all;
  }
}
