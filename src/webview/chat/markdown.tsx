import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChild, Fragment, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Blocks } from "./blocks";

/** Preact skips an element that it has seen before, so a settled block costs nothing to draw again. */
const drawn = new WeakMap<Token, JSX.Element>();

/** Markdown as elements. No string from an agent is ever read as HTML, and no image is loaded. */
export function Markdown({ text }: { text: string }): JSX.Element {
  const blocks = useMemo(() => new Blocks(), []);
  const elements = blocks.read(text).map((token) => {
    const element = drawn.get(token) ?? <Fragment>{draw(token)}</Fragment>;
    drawn.set(token, element);
    return element;
  });
  return <div class="markdown">{elements}</div>;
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
      return (
        <pre tabIndex={0}>
          <code>{token.text}</code>
        </pre>
      );
    case "codespan":
      return <code>{token.text}</code>;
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
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return label;
  return (
    <a href={href} title={href}>
      {label}
    </a>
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
