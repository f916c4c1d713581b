import { join } from "node:path";
import type { Situation } from "./adapter";
import { textAt } from "./project";

const PROVIDERS: [RegExp, string][] = [
  [/bedrock|sagemaker/i, ".aws"],
  [/vertex/i, ".config/gcloud"],
  [/azure|foundry/i, ".azure"],
];

/** The cloud credentials that an agent is set up to use, going by its settings and by the variables with its prefix. */
export function cloudCredentials({ home, env }: Situation, prefix: RegExp, settings: string[]): string[] {
  const variables = Object.entries(env).filter(
    ([name, value]) => prefix.test(name) && value && !/^(0|false)$/.test(value),
  );
  const hints = [...variables.flat(), ...settings.map(textAt)].join("\n");
  return PROVIDERS.filter(([name]) => name.test(hints)).map(([, folder]) => join(home, folder));
}
