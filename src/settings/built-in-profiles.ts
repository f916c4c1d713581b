import type { RuleFields } from "../policy/rule";
import type { ProfileSettings } from "./schema";

const GIT_OUTPUT = "--output --ext-diff --textconv --no-index --show-signature --help";

/** Commands that only look, each with its flags that would write, run something, or read files that it does not name. */
const LOOKING = {
  cat: "",
  cd: "",
  echo: "",
  find: "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls -L -follow -files0-from",
  grep: "-R -S --dereference-recursive",
  head: "",
  ls: "-L --dereference",
  pwd: "",
  rg: "--pre --hostname-bin -z --search-zip -L --follow",
  sort: "-o --output -T --temporary-directory --compress-program --files0-from",
  stat: "",
  tail: "",
  wc: "--files0-from",
  which: "",
  "git blame": GIT_OUTPUT,
  "git branch --show-current": "--help",
  "git diff": GIT_OUTPUT,
  "git log": GIT_OUTPUT,
  "git ls-files": "--help",
  "git rev-parse": "--help",
  "git show": GIT_OUTPUT,
  "git status": "--help",
};

const LOOK: RuleFields[] = [
  { decision: "allow", kind: ["read", "search", "think"] },
  ...Object.entries(LOOKING).map(
    ([command, flags]): RuleFields => ({ decision: "allow", command, unless: flags ? flags.split(" ") : undefined }),
  ),
];

export interface BuiltInProfile extends Omit<ProfileSettings, "rules"> {
  description: string;
  rules?: RuleFields[];
}

export const BUILT_IN_PROFILES = new Map<string, BuiltInProfile>([
  [
    "ask",
    {
      description: "Reads and commands that only look are approved. You are asked about the rest.",
      policy: "ask",
      rules: LOOK,
    },
  ],
  [
    "auto-edit",
    {
      description: "Edits in the workspace are approved too. You are asked about other commands.",
      policy: "ask",
      rules: [...LOOK, { decision: "allow", kind: ["edit", "delete", "move"] }],
    },
  ],
  ["read-only", { description: "Reads are approved. Nothing else can be.", policy: "auto-approve", ceiling: "reads" }],
  ["allowlist", { description: "Only what you list is approved.", policy: "allowlist" }],
  [
    "auto-approve",
    {
      description: "Everything in scope is approved, except for protected files. It requires the sandbox.",
      policy: "auto-approve",
      sandbox: "required",
    },
  ],
  ["deny", { description: "Every request is denied.", policy: "deny" }],
]);
