import { jsonLine } from "../text/visible";

let pending = "";

/** Writes to stdout once the present work is done, so that an agent's answer does not wait for it. */
export function print(text: string): void {
  if (pending === "" && text !== "") setImmediate(flush);
  pending += text;
}

/** Writes to stderr, after all that was printed before. */
export function printError(text: string): void {
  flush();
  process.stderr.write(text);
}

export function flush(): void {
  if (pending !== "") process.stdout.write(pending);
  pending = "";
}

export function printJson(value: object): void {
  print(jsonLine(value));
}
