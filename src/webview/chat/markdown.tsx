import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChild, Fragment, h, type JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Blocks } from "./blocks";
import { Code } from "./code";
import { post } from "./store";

/** A burst is drawn over several frames, so that none takes long. */
const CHARACTERS_A_FRAME = 4000;
const GROUP = 50;
const FILE = /^(?:file:\/\/)?((?:[A-Za-z]:)?[\w@./\\%[\]()~-]*[\w\])]\.[A-Za-z]\w{0,9})(?:(?::|#L)(\d+)[-:L\d]*)?$/;
const SOURCE = /\.([cm]?[jt]sx?|py|rs|go|java|rb|php|[ch]|cpp|cs|md|json|ya?ml|toml|s?css|html|sh|txt|sql)$/;

/** Preact skips an element that it has seen before, so a settled block costs nothing to draw again. */
const drawn = new WeakMap<Token, JSX.Element>();

/** Markdown as elements. No string from an agent is ever read as HTML, and no image is loaded. */
export function Markdown({ text }: { text: string }): JSX.Element {
  const blocks = useMemo(() => new Blocks(), []);
  const [length, setLength] = useState(CHARACTERS_A_FRAME);
  useEffect(() => {
    if (length < text.length) setLength(Math.min(text.length, length + CHARACTERS_A_FRAME));
  }, [length, text.length]);
  const elements = blocks.read(text.slice(0, length + CHARACTERS_A_FRAME)).map((token) => {
    const element = drawn.get(token) ?? <Fragment>{draw(token)}</Fragment>;
    drawn.set(token, element);
    return element;
  });
  // The browser lays out again only the group that has changed.
  const groups = Array.from({ length: Math.ceil(elements.length / GROUP) }, (_, index) => (
    <div key={index}>{elements.slice(index * GROUP, (index + 1) * GROUP)}</div>
  ));
  return <div class="markdown">{groups}</div>;
}

function drawAll(tokens: Token[]): ComponentChild[] {
  return tokens.map(draw);
}

function draw(anyToken: Token): ComponentChild {
  const token = anyToken as MarkedToken;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      return h(`h${token.depth}`, null, drawAll(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, drawAll(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "code":
      return <Code text={token.text} language={token.lang} />;
    case "codespan":
      return drawFile(token.text, <code>{token.text}</code>, true);
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{drawAll(token.items)}</ol>
      ) : (
        <ul>{drawAll(token.items)}</ul>
      );
    case "list_item":
      return <li>{drawAll(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled aria-label="Done" />;
    case "table":
      return drawTable(token);
    case "link":
      return drawLink(token.href, drawAll(token.tokens));
    case "image":
      return drawLink(token.href, `Image: ${token.text || token.href}`);
    case "text":
      return token.tokens ? drawAll(token.tokens) : withEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p class="verbatim">{token.raw}</p> : token.raw;
  }
}

function drawLink(href: string, label: ComponentChild): ComponentChild {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return drawFile(href, label, false);
  return (
    <a href={href} title={href}>
      {label}
    </a>
  );
}

/** In code, `a.b` is taken for a file only if it has a folder, a line or a known ending. */
function drawFile(text: string, label: ComponentChild, guessed: boolean): ComponentChild {
  const [, path, line] = FILE.exec(text) ?? [];
  if (!path || (guessed && !line && !path.includes("/") && !SOURCE.test(path))) return label;
  return (
    <button
      type="button"
      class="link"
      title={text}
      onClick={() => post({ type: "open", path: path.replaceAll("%20", " "), line: Number(line) || undefined })}
    >
      {label}
    </button>
  );
}

function drawTable({ header, rows }: Tokens.Table): JSX.Element {
  const drawRow = (cells: Tokens.TableCell[]): JSX.Element => (
    <tr>{cells.map((cell) => h(cell.header ? "th" : "td", { class: cell.align }, drawAll(cell.tokens)))}</tr>
  );
  return (
    <table>
      <thead>{drawRow(header)}</thead>
      <tbody>{rows.map(drawRow)}</tbody>
    </table>
  );
}

/** The parser is shown one entity at a time, which can hold no markup. */
function withEntities(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent ?? entity,
  );
}
