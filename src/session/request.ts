import type { Diff, Facts, Fields } from "../agents/claim";
import type { Action, Option, Source } from "../policy/action";
import type { Reason } from "../policy/reason";
import type { Scope } from "../policy/scope";
import { locate } from "../workspace/locate";
import type { ToolEntry } from "./entry";
import type { Turn } from "./turn";

/** Anything that an agent wants, before its paths are resolved. */
export interface Request {
  source: Source;
  /** Undefined if the request belongs to no running turn. */
  turn: Turn | undefined;
  facts: Facts;
  options?: Option[];
  diffs?: Diff[];
  input?: Fields;
  withdrawn?: AbortSignal;
  /** The card on which to show a question. */
  card(): ToolEntry;
  /** Whether an earlier approval covers the action. */
  isCovered?(action: Action): boolean;
  /** A last cause to refuse what the gate would approve or ask about. */
  obstacle?(action: Action): Promise<Obstacle | undefined>;
}

export interface Obstacle {
  reason: Reason;
  detail: string;
}

/** Resolves the request's paths as they are at this moment. */
export function actionOf({ source, facts, options = [] }: Request, sessionCwd: string, scope: Scope): Action {
  const { paths, cwd: claimed, ...rest } = facts;
  const folders = claimed === undefined ? [] : locate([claimed], sessionCwd, "read", scope);
  const cwd = folders[0]?.realPath ?? sessionCwd;
  // A working folder of the agent's choice is a place that the action reaches.
  const elsewhere = folders.filter(({ realPath }) => realPath !== sessionCwd);
  return { source, ...rest, cwd, locations: [...locate(paths, cwd, facts.kind, scope), ...elsewhere], options };
}
