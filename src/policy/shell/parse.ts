// The only file that knows the parser.
import { type AndOr, type Command, forEachChild, parse, type Redirect, type SyntaxNode } from "unbash";
import { type Line, programOf, type SimpleCommand, type Where, type Word } from "./line";
import { innerOf } from "./wrappers";

const MAX_LINE_LENGTH = 100_000;
const MAX_NESTING = 100;
const MAX_COMMANDS = 2000;

const NO_FILE = /^\/dev\/(null|stdin|stdout|stderr|tty|fd\/[012])$/;
const MOVES = new Set(["cd", "pushd", "popd", "chdir", "source", ".", "eval", "builtin", "command"]);
const RUN_TIME = "it has a word that is known only at run time";
const ASSIGNS = "it sets a variable";

class PastLimit extends Error {}

export function parseLine(text: string): Line {
  const reader = new Reader();
  try {
    reader.readText(text, ".");
    return reader.line;
  } catch (error) {
    if (!(error instanceof PastLimit || error instanceof RangeError)) throw error;
    return {
      commands: [],
      redirects: [],
      opaque: "it is too long or too deeply nested",
      incomplete: true,
      unreadable: true,
    };
  }
}

/** The words of one simple command with nothing else in it, or undefined for any other text. */
export function parseWords(text: string): string[] | undefined {
  const { commands, redirects, unreadable } = parseLine(text);
  const [command, another] = commands;
  const node = unreadable ? undefined : parse(text).commands[0]?.command;
  const plain = node?.type === "Command" && node.prefix.length === 0 && !another && redirects.length === 0;
  return plain && !command?.words.includes(null) ? (command?.words as string[]) : undefined;
}

/** Each method takes the folder in which a node starts, and returns the one in which it ends if it succeeds. */
class Reader {
  readonly line: Line = { commands: [], redirects: [] };
  private commands = this.line.commands;
  /** Everything that has a folder, in order, so that a stretch of it can be given up on. */
  private readonly placed: { where: Where }[] = [];
  private depth = 0;
  private budget = MAX_LINE_LENGTH * 4;

  readText(text: string, where: Where): Where {
    this.budget -= text.length;
    if (text.length > MAX_LINE_LENGTH || this.budget < 0) throw new PastLimit();
    // A shell drops a NUL, and so joins what the parser keeps apart.
    if (text.includes("\0")) this.invalid();
    return this.read(parse(text), where);
  }

  private read(node: SyntaxNode, where: Where): Where {
    return this.nested(() => {
      this.note(node);
      switch (node.type) {
        case "Command":
          return this.command(node, where);
        case "AndOr":
          return this.chain(node, where);
        case "Redirect":
          this.redirect(node, where);
          return this.inOrder(node, where);
        case "Subshell":
        case "CommandExpansion":
        case "ProcessSubstitution":
          this.inOrder(node, where);
          return where;
        case "Script":
        case "CompoundList":
        case "Statement":
          return this.inOrder(node, where);
        default:
          return this.inAnyOrder(node, where);
      }
    });
  }

  private nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING || this.placed.length > MAX_COMMANDS) throw new PastLimit();
    const result = read();
    this.depth--;
    return result;
  }

  /** After `cd x;` the folder depends on whether that worked. */
  private inOrder(node: SyntaxNode, start: Where): Where {
    let where = start;
    forEachChild(node, (child) => {
      if (this.read(child, where) !== where) where = null;
    });
    return where;
  }

  /** In a loop or a function, a `cd` also moves what stands before it. */
  private inAnyOrder(node: SyntaxNode, start: Where): Where {
    const first = this.placed.length;
    const where = this.inOrder(node, start);
    if (where !== start) for (const item of this.placed.slice(first)) item.where = null;
    return where;
  }

  /** Only what follows `&&` can count on a `cd`. */
  private chain({ commands, operators }: AndOr, start: Where): Where {
    let [where, certain] = [start, true];
    for (const [index, command] of commands.entries()) {
      certain &&= operators[index - 1] !== "||";
      if (!certain && where !== start) where = null;
      const after = this.read(command, where);
      where = certain || after === where ? after : null;
    }
    return where;
  }

  private command(node: Command, where: Where): Where {
    const words = node.name ? [node.name, ...node.args].map(valueOf) : [];
    if (words.length > 0) this.commands.push(this.simple(words, where));
    this.inOrder(node, where);
    const [name = "", target, more] = words;
    if (name !== null && !MOVES.has(name)) return where;
    const followed = name === "cd" && typeof target === "string" && !/^(-|$)/.test(target) && more === undefined;
    if (!followed) return null;
    return /^[/~]/.test(target) ? target : where && `${where}/${target}`;
  }

  private simple(words: Word[], where: Where): SimpleCommand {
    const inner = innerOf(words);
    const command: SimpleCommand = { words, where, inner: [], innerAt: inner?.at ?? words.length };
    this.placed.push(command);
    if (words.includes(null)) this.line.opaque ??= RUN_TIME;
    if (words[0] === null || inner?.text === null) this.unsure(RUN_TIME);
    if (inner?.unsure) this.unsure(`what ${programOf(words[0] ?? "")} would run cannot be told`);
    if (inner?.commands && words.slice(1, inner.at).some((word) => /^\w+=/.test(word ?? "")))
      this.line.opaque ??= ASSIGNS;
    const outer = this.commands;
    this.commands = command.inner;
    for (const each of inner?.commands ?? []) {
      command.inner.push(this.nested(() => this.simple(each, inner?.moves ? null : where)));
    }
    if (typeof inner?.text === "string") this.readText(inner.text, where);
    this.commands = outer;
    return command;
  }

  private redirect({ operator, target: word }: Redirect, where: Where): void {
    const target = word ? valueOf(word) : null;
    const copiesDescriptor = operator.endsWith("&") && /^(\d+-?|-)$/.test(target ?? "");
    if (copiesDescriptor || NO_FILE.test(target ?? "")) return;
    const redirect = { target, where, writes: operator.includes(">") };
    this.line.redirects.push(redirect);
    this.placed.push(redirect);
    if (target === null) this.line.opaque ??= RUN_TIME;
  }

  /** Notes syntax whose effect the list of commands does not tell. */
  private note(node: SyntaxNode): void {
    if (node.type === "Script" && node.errors?.length) this.invalid();
    else if (/Expansion$|Substitution$/.test(node.type)) this.line.opaque ??= RUN_TIME;
    else if (/^(Assignment|For|Select|Coproc|FileDescriptorVariable)$/.test(node.type)) this.line.opaque ??= ASSIGNS;
    else if (node.type === "Function") this.line.opaque ??= "it defines a function";
    else if (node.type === "TestCommand") this.line.opaque ??= "it has a test";
    if ("script" in node && node.script === undefined) this.invalid();
    if (evaluatesText(node)) this.unsure("it evaluates text as code");
  }

  private unsure(why: string): void {
    this.line.opaque ??= why;
    this.line.incomplete = true;
  }

  private invalid(): void {
    Object.assign(this.line, { opaque: "it is not valid shell", incomplete: true, unreadable: true });
  }
}

/** Bash evaluates a variable's text in arithmetic and in subscripts, and that can run a command. */
function evaluatesText(node: SyntaxNode): boolean {
  switch (node.type) {
    case "ArithmeticWord":
      return !/^\d+$/.test(node.value);
    case "ParameterExpansion":
      return (
        node.prefix === "!" || node.index !== undefined || /Slice|Transform|Unknown/.test(node.operation?.type ?? "")
      );
    case "Assignment":
      return node.index !== undefined || /^(BASH_ENV|ENV|PS4|PROMPT_COMMAND)$/.test(node.name);
    case "TestUnary":
    case "TestBinary":
      return /^-(v|eq|ne|lt|le|gt|ge)$/.test(node.operator);
    default:
      return false;
  }
}

function valueOf(node: SyntaxNode): Word {
  // `~user` and `~+` depend on the system, and zsh turns `=name` into a program's path.
  if (node.type !== "Word" || /^(~[^/]|=\w)/.test(node.text)) return null;
  return (node.parts ?? []).every(isLiteral) && !node.value.includes("\0") ? node.value : null;
}

function isLiteral(part: SyntaxNode): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isLiteral);
  return part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted";
}
