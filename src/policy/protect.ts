import type { Kind } from "./action";
import { Glob, globOf, relativePath } from "./glob";
import { PROTECTED, type Rule } from "./rule";

/** True guards reading and changing, "changes" only changing. False switches a built-in off, or makes an exception. */
export type Protect = Record<string, boolean | "changes" | null>;

const CHANGES: readonly Kind[] = ["edit", "delete", "move"];

const RUNS_CODE = `.git/ .vscode/ *.code-workspace .devcontainer/ .devcontainer.json .github/hooks/ .github/workflows/
  .github/copilot/ .github/extensions/ .github/mcp.json .github/lsp.json .agents/plugins/
  .husky/ .envrc .mcp.json .claude/ .codex/ .gemini/ .goose/ .opencode/ opencode.json opencode.jsonc .qwen/`;
const SECRETS = ".env .env.* id_rsa id_dsa id_ecdsa id_ed25519 *.pem *.key *.p12 *.pfx";
const EXAMPLES = "**/.env*.{example,sample,template,dist}";

const PROTECTED_FILES: Record<string, true | "changes"> = Object.fromEntries([
  ...RUNS_CODE.split(/\s+/).map((name) => [`**/${name}`, "changes"]),
  ...SECRETS.split(" ").map((name) => [`**/${name}`, true]),
]);

/** The protected files, as ask rules. */
export function protectionRules(protect: Protect): Rule[] {
  const files: Protect = { ...PROTECTED_FILES };
  const except = [EXAMPLES];
  for (const [glob, value] of Object.entries(protect)) {
    const builtIn = Object.keys(PROTECTED_FILES).find((key) => core(key) === core(glob));
    files[builtIn ?? glob] = value;
    if (!builtIn && !value) except.push(glob);
  }
  return Object.entries(files)
    .filter(([, value]) => value)
    .map(([path, value]) => ({
      decision: "ask",
      path,
      // What the user protects by name has no exceptions.
      except: Object.hasOwn(protect, path) && !Object.hasOwn(PROTECTED_FILES, path) ? undefined : except,
      origin: PROTECTED,
      ...(value === true
        ? { why: "it may hold secrets" }
        : { kind: CHANGES, why: "it can run code or loosen a gate later" }),
    }));
}

/** Tells whether a path, relative to its workspace folder, falls under any of the rules that protect files. */
export function protectedMatcher(rules: readonly Rule[]): (path: string, ignoreCase: boolean) => boolean {
  const guarded = rules.flatMap(({ origin, path, except = [] }) =>
    origin === PROTECTED && path ? { glob: new Glob(path, true), except } : [],
  );
  return (path, ignoreCase) => {
    const relative = relativePath(path, ignoreCase);
    return guarded.some(
      ({ glob, except }) => glob.matches(relative) && !except.some((pattern) => globOf(pattern).matches(relative)),
    );
  };
}

/** `.vscode`, `.vscode/` and its longer spellings all name the built-in. */
function core(glob: string): string {
  return glob.replace(/^\*\*\/|\/(\*\*)?$/g, "");
}
