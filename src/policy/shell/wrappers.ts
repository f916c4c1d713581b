import { programOf, type Word } from "./line";

/** What a command runs in turn: other commands, shell text, or something that cannot be told. */
export interface Inner {
  at: number;
  commands?: Word[][];
  text?: Word;
  unsure?: boolean;
  /** It runs them in another folder. */
  moves?: boolean;
}

interface Wrapper {
  /** The short options that take a value. */
  valued?: string;
  /** The short options after which the rest cannot be followed. */
  unsure?: string;
  /** The operands before the command. */
  operands?: number;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    busybox: {},
    caffeinate: { valued: "tw" },
    chrt: { operands: 1 },
    command: {},
    doas: { valued: "uC", unsure: "s" },
    env: { valued: "uCSaP", unsure: "CS" },
    exec: { valued: "a" },
    flock: { valued: "wE", operands: 1, unsure: "c" },
    ionice: { valued: "cn" },
    nice: { valued: "n" },
    nohup: {},
    npx: { valued: "p", unsure: "c" },
    setsid: {},
    stdbuf: { valued: "ioe" },
    strace: { valued: "aeEIoOpPsSuX" },
    sudo: { valued: "ugCDhpRrTtU", unsure: "DRis" },
    taskset: { operands: 1 },
    time: { valued: "fo" },
    timeout: { valued: "sk", operands: 1 },
    xargs: { valued: "adEIJLnPs" },
  }),
);

export const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh", "ash"]);

/** Each takes code in a form that is not followed here. */
const UNFOLLOWED = new Set(
  `alias bind chroot cmd compgen complete csh enable fc fish hash let mapfile nsenter nu parallel powershell pwsh
   readarray runuser script su tcsh trap unshare`.split(/\s+/),
);

/** These evaluate an array subscript in an argument, and with it any substitution there. */
const EVALUATE_NAMES = new Set("[ declare export local printf read readonly test typeset unset wait".split(" "));

export function innerOf(words: Word[]): Inner | undefined {
  const program = programOf(words[0] ?? "").toLowerCase();
  const args = words.slice(1);
  if (SHELLS.has(program)) return inShell(words);
  if (program === "eval") return { at: 1, text: joined(args) };
  if (program === "find") return inFind(words);
  if (program === "watch") {
    const { at, unsure } = behind(words, { valued: "nq" });
    return { at, unsure, text: joined(words.slice(at)) };
  }
  if (program === "command" && /^-[vV]$/.test(args[0] ?? "")) return undefined;
  const readsCode = (program === "source" || program === ".") && isStream(args[0]);
  const evaluates = EVALUATE_NAMES.has(program) && args.some((word) => word !== null && /\[.*(\$\(|`)/s.test(word));
  if (UNFOLLOWED.has(program) || readsCode || evaluates) return { at: words.length, unsure: true };
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return undefined;
  const { at, unsure } = behind(words, wrapper);
  const command = program === "xargs" ? withInput(words, at) : words.slice(at);
  return { at, unsure, moves: unsure, commands: at < words.length ? [command] : [] };
}

/** Where the command starts, after the wrapper's options, assignments and operands. */
function behind(
  words: Word[],
  { valued = "", unsure: hiding = "", operands = 0 }: Wrapper,
): { at: number; unsure: boolean } {
  let [at, left, unsure] = [1, operands, false];
  for (; at < words.length; at++) {
    const word = words[at];
    if (typeof word !== "string") break;
    if (word.startsWith("--")) {
      // Whether a long option takes the next word is not known here.
      unsure ||= word !== "--" && (!word.includes("=") || hiding !== "");
    } else if (word.startsWith("-")) {
      const letters = word.slice(1).split("");
      const valueAt = letters.findIndex((letter) => valued.includes(letter));
      unsure ||= letters.slice(0, valueAt < 0 ? undefined : valueAt + 1).some((letter) => hiding.includes(letter));
      if (valueAt >= 0 && valueAt === letters.length - 1) unsure = words[++at] === null || unsure;
    } else if (!word.includes("=") && left-- === 0) break;
  }
  return { at, unsure };
}

/** xargs adds words from its input, at the end or in place of a marker. */
function withInput(words: Word[], at: number): Word[] {
  const options = words.slice(1, at).join(" ");
  const marker = /(?:-[a-z0-9]*[IJ] ?|-i|--replace=)(\S+)/.exec(options)?.[1] ?? "{}";
  return [...words.slice(at).map((word) => (word?.includes(marker) ? null : word)), null];
}

function inShell(words: Word[]): Inner | undefined {
  let [at, takesText, readsInput] = [1, false, false];
  for (; /^[-+]/.test(words[at] ?? ""); at++) {
    const option = words[at] as string;
    takesText ||= /^-[^-]*c/.test(option);
    readsInput ||= /^-[^-]*[si]/.test(option);
    if (/^[-+][^-]*[oO]|^--(rcfile|init-file)$/.test(option)) at++;
  }
  if (takesText) return { at, text: words[at] ?? null };
  // A script in a file is a program like any other.
  return readsInput || isStream(words[at]) ? { at: words.length, unsure: true } : undefined;
}

function inFind(words: Word[]): Inner | undefined {
  const starts = words.flatMap((word, index) => (/^-(exec|ok)(dir)?$/.test(word ?? "") ? index + 1 : []));
  const commands = starts.map((start) => {
    const end = words.findIndex((word, index) => index >= start && (word === ";" || word === "+"));
    return words.slice(start, end < 0 ? undefined : end).map((word) => (word?.includes("{}") ? null : word));
  });
  return starts[0] === undefined ? undefined : { at: starts[0], commands, moves: true };
}

function isStream(word: Word | undefined): boolean {
  return typeof word !== "string" || /^\/(dev|proc)\//.test(word);
}

function joined(words: Word[]): Word {
  return words.includes(null) ? null : words.join(" ");
}
