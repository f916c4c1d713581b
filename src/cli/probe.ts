import { probeLines, runProbe } from "../session/probe";
import { stateFolder } from "../workspace/state";
import { EXIT } from "./exit";
import { printJson } from "./output";
import { type AgentOptions, agentNameOf, logOf, onInterrupt, readSetup } from "./setup";

export async function probe(options: AgentOptions): Promise<number> {
  const setup = await readSetup(options);
  const agent = agentNameOf(options, setup);
  const interruption = new AbortController();
  onInterrupt(() => interruption.abort());
  const result = await runProbe(
    agent,
    setup,
    { state: stateFolder(), log: logOf(options) },
    {
      signal: interruption.signal,
      onCheck: (name) => process.stderr.isTTY && process.stderr.write(`Trying: ${name}\n`),
    },
  );
  if (!result) return EXIT.interrupted;
  const { verdict, checks } = probeLines(result);
  if (options.json) printJson({ type: "probe", agent, ...result });
  else process.stdout.write(`${[verdict, ...checks].join("\n  ")}\n`);
  return result.passed ? EXIT.done : EXIT.unsafe;
}
