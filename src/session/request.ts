import type { Diff, Facts, Fields } from "../agents/claim";
import type { Action, Option, Source } from "../policy/action";
import type { Context } from "../policy/profile";
import type { Reason } from "../policy/reason";
import { parseLine } from "../policy/shell/parse";
import { locate } from "../workspace/locate";
import { guardedIn, resolveLine } from "../workspace/reach";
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

/** For judging an action that no agent has asked about. */
export const ONCE: Option[] = [{ optionId: "allow", name: "Allow", kind: "allow_once" }];

export interface Obstacle {
  reason: Reason;
  detail: string;
}

/** Resolves the request's paths as they are at this moment. */
export function actionOf(
  request: Pick<Request, "source" | "facts" | "options">,
  sessionCwd: string,
  context: Context,
): Action {
  const { source, facts, options = [] } = request;
  const { tool, kind, alsoKinds, title, command, url, foreignShell = process.platform === "win32" } = facts;
  const folders = facts.cwd === undefined ? [] : locate([facts.cwd], sessionCwd, "read", context.scope);
  const cwd = folders[0]?.realPath ?? sessionCwd;
  // A working folder of the agent's choice is a place that the action reaches.
  const elsewhere = folders.filter(({ realPath }) => realPath !== sessionCwd);
  const locations = [...locate(facts.paths, cwd, kind, context.scope), ...elsewhere];
  const action: Action = { source, tool, kind, alsoKinds, title, command, cwd, url, locations, options };
  if (kind === "delete" || kind === "move")
    action.reaches = locations.flatMap((folder) => guardedIn(folder, kind, context));
  if (command === undefined) return action;
  action.line = Object.assign(parseLine(command), { foreign: foreignShell });
  action.assigns = Object.keys(facts.env ?? {}).length > 0;
  return Object.assign(action, resolveLine(action.line, cwd, context));
}
