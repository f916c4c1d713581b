import * as z from "zod";

export interface Choice {
  id: string;
  name: string;
}

/** A config option. One of the boolean type has the values "true" and "false". */
export interface Control extends Choice {
  category?: string;
  boolean: boolean;
  current: string;
  values: Choice[];
}

/** A session's mode and config options, as the agent last told them. */
export interface Controls {
  mode?: string;
  modes: Choice[];
  options: Control[];
  /** The config option that holds the mode, for an agent that has no other way to set it. */
  modeOption?: string;
}

const SWITCH: Choice[] = [
  { id: "true", name: "On" },
  { id: "false", name: "Off" },
];

const choice = z.object({ value: z.string(), name: z.string() }).transform(({ value, name }) => ({ id: value, name }));
const option = z
  .object({
    id: z.string(),
    name: z.string(),
    category: z.string().nullish(),
    currentValue: z.union([z.string(), z.boolean()]),
    options: z
      .array(z.union([choice, z.object({ options: z.array(choice) }).transform((group) => group.options)]))
      .catch([]),
  })
  .transform(({ id, name, category, currentValue, options }): Control => {
    const boolean = typeof currentValue === "boolean";
    return {
      id,
      name,
      category: category ?? undefined,
      boolean,
      current: String(currentValue),
      values: boolean ? SWITCH : options.flat(),
    };
  });
const modeState = z.object({
  currentModeId: z.string(),
  availableModes: z.array(z.object({ id: z.string(), name: z.string() })),
});
const report = z.object({
  modes: modeState.nullish(),
  currentModeId: z.string().optional(),
  configOptions: z.array(option.optional().catch(undefined)).nullish(),
});

/** Takes in a reply or an update that may tell of the mode or the options. */
export function withReport(controls: Controls, message: unknown): Controls {
  const { modes, currentModeId, configOptions } = report.parse(message);
  const options = configOptions?.filter((each) => each !== undefined);
  const modeOption = options?.find(({ category }) => category === "mode");
  const next = {
    ...controls,
    options: options ?? controls.options,
    mode: currentModeId ?? modes?.currentModeId ?? modeOption?.current ?? controls.mode,
  };
  const hasOwnModes = controls.modes.length > 0 && controls.modeOption === undefined;
  if (modes) return { ...next, modes: modes.availableModes };
  return modeOption && !hasOwnModes ? { ...next, modes: modeOption.values, modeOption: modeOption.id } : next;
}

export function valueOf({ options }: Controls, id: string): string | undefined {
  return options.find((control) => control.id === id)?.current;
}
