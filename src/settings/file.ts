import { readFileSync } from "node:fs";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { messageOf } from "../text/words";
import { Refusal } from "./refusal";

type Tree = Record<string, unknown>;

/** An object in JSON with comments, as VS Code reads it. */
export function readJsonFile(path: string): Tree {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new Refusal(`Cannot read the settings file ${path}: ${messageOf(error)}`);
  }
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw new Refusal(`${path}, line ${line}: ${printParseErrorCode(errors[0].error)}. It must be JSON, in UTF-8.`);
  }
  if (!isTree(settings)) throw new Refusal(`${path} must hold a JSON object.`);
  return settings;
}

/** What a VS Code settings file holds under `gatehouse`, not yet validated. */
export function readSettingsFile(path: string): unknown {
  // As in VS Code, the dots in a top-level key stand for nesting.
  return Object.entries(readJsonFile(path))
    .map(([key, value]) => key.split(".").reduceRight((inner, part) => ({ [part]: inner }), value) as Tree)
    .filter((tree) => Object.hasOwn(tree, "gatehouse"))
    .reduce<unknown>((all, tree) => merge(all, tree.gatehouse), undefined);
}

function merge(first: unknown, second: unknown): unknown {
  if (!isTree(first) || !isTree(second)) return second;
  const merged = Object.entries(second).map(([key, value]) => [key, merge(first[key], value)]);
  return { ...first, ...Object.fromEntries(merged) };
}

function isTree(value: unknown): value is Tree {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
