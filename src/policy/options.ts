import type { Option } from "./action";

/** The options that approve this once. An `always` option is never among them: the agent would stop asking. */
export function approvals(options: readonly Option[]): Option[] {
  return selectable(options, "allow_once");
}

/** The option that rejects this once. With none, the answer is `cancelled`. */
export function rejection(options: readonly Option[]): Option | undefined {
  return selectable(options, "reject_once")[0];
}

/** The answer carries only an id, so an id that an option of another kind shares could mean that kind. */
function selectable(options: readonly Option[], kind: string): Option[] {
  const otherIds = new Set(options.filter((option) => option.kind !== kind).map((option) => option.optionId));
  return options.filter((option) => option.kind === kind && !otherIds.has(option.optionId));
}
