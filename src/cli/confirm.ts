import { createInterface } from "node:readline/promises";

/** False where there is no terminal to ask on. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await lines.question(`${question} [y/N] `).catch(() => "");
  lines.close();
  return /^y(es)?$/i.test(answer);
}
