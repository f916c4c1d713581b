import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import type { ComponentChild, JSX } from "preact";
import { CopyButton } from "./content";

/** A longer block stays plain, since it is highlighted anew with each piece that streams in. */
const MAX_HIGHLIGHTED = 12_000;

const lowlight = createLowlight({ bash, c, css, diff, go, ini, java, json, python, rust, sql, typescript, xml, yaml });
// Close relatives share a grammar, which keeps the bundle small.
lowlight.registerAlias({
  typescript: ["js", "jsx", "javascript", "mjs"],
  c: ["cpp", "c++"],
  java: ["csharp", "cs", "kotlin"],
  bash: ["shell", "console"],
});

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export function Code({ text, language = "" }: { text: string; language?: string }): JSX.Element {
  const [name = ""] = language.split(/\s/);
  const highlights = text.length <= MAX_HIGHLIGHTED && lowlight.registered(name);
  return (
    <div class="copyable">
      <pre tabIndex={0}>
        <code>{highlights ? lowlight.highlight(name, text).children.map(draw) : text}</code>
      </pre>
      <CopyButton text={text} label="Copy the code" />
    </div>
  );
}

function draw(node: Node): ComponentChild {
  if (node.type !== "element") return "value" in node ? node.value : null;
  return <span class={[node.properties.className].flat().join(" ")}>{node.children.map(draw)}</span>;
}
