import * as z from "zod";

/** A session's mode and config options, as the agent last told them. */
export interface Controls {
  mode?: string;
  modes: { id: string; name: string }[];
  options: Record<string, string>;
  /** The config option that holds the mode, for an agent that has no other way to set it. */
  modeOption?: string;
}

const choice = z.object({ value: z.string(), name: z.string() });
const option = z.object({
  id: z.string(),
  category: z.string().nullish(),
  currentValue: z.coerce.string(),
  options: z.array(z.union([choice, z.object({ options: z.array(choice) })])).catch([]),
});
const modeState = z.object({
  currentModeId: z.string(),
  availableModes: z.array(z.object({ id: z.string(), name: z.string() })),
});
const report = z.object({
  modes: modeState.nullish(),
  currentModeId: z.string().optional(),
  configOptions: z.array(option).nullish(),
});

/** Takes in a reply or an update that may tell of the mode or the options. */
export function withReport(controls: Controls, message: unknown): Controls {
  const { modes, currentModeId, configOptions } = report.parse(message);
  const next = { ...controls, options: { ...controls.options } };
  for (const { id, category, currentValue, options } of configOptions ?? []) {
    next.options[id] = currentValue;
    if (category !== "mode") continue;
    next.mode = currentValue;
    if (modes || (controls.modes.length > 0 && controls.modeOption === undefined)) continue;
    next.modeOption = id;
    next.modes = options
      .flatMap((item) => ("options" in item ? item.options : item))
      .map(({ value, name }) => ({ id: value, name }));
  }
  return {
    ...next,
    mode: currentModeId ?? modes?.currentModeId ?? next.mode,
    modes: modes?.availableModes ?? next.modes,
  };
}
