import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { OUTCOMES } from "../history/record";
import { KINDS } from "../policy/action";
import { Refusal } from "../settings/refusal";
import { inert } from "../text/visible";
import { messageOf } from "../text/words";
import type { CheckOptions } from "./check";
import { EXIT } from "./exit";
import type { HistoryOptions } from "./history";
import type { AgentOptions } from "./setup";
import type { UndoOptions } from "./undo";

// Each command loads its code when it is chosen, so that a quick one does not pay for the rest.
const program = new Command("gatehouse")
  .description("Run an ACP coding agent behind a permission gate.")
  .version(version)
  .showHelpAfterError("Add --help for the usage.")
  .exitOverride();

program
  .command("run")
  .description("run one turn of an agent")
  .argument("<prompt>", "what to ask the agent")
  .option("--agent <name>", "the agent (default: gatehouse.defaultAgent)")
  .option("--profile <name>", "the profile (default: the agent's, then gatehouse.defaultProfile, then deny)")
  .option("--ceiling <set>", "narrow the ceiling to a named set, or to kinds separated by commas", collect)
  .option("--path <glob>", "confine changes to this glob; repeat it for more", collect)
  .option("--cwd <dir>", "the workspace folder", ".")
  .option("--settings <file>", "a VS Code settings file")
  .option("--json", "print one JSON object per line")
  .option("--accept-agent-config", "let the agent use its config in the workspace, which can run code")
  .option("--unverified", "start an agent that is not known to ask")
  .option("--verbose", "print the agent's error output and the wire to stderr")
  .action(async (prompt: string, options: AgentOptions) => {
    process.exitCode = await (await import("./run")).run(prompt, options);
  });

program
  .command("check")
  .description("show what the gate would answer, and why; nothing is run")
  .option("--profile <name>", "the profile (default: as for run)")
  .addOption(
    new Option("--kind <kind>", "the action's kind (default: execute for a command, fetch for a URL)").choices(KINDS),
  )
  .option("--tool <name>", "the tool's name")
  .option("--location <path>", "a path that the action names; repeat it for more", collect)
  .option("--command <line>", "a shell line")
  .option("--url <url>", "a URL to fetch")
  .option("--agent <name>", "the agent, for its profile and the rules that name it")
  .option("--cwd <dir>", "the workspace folder", ".")
  .option("--settings <file>", "a VS Code settings file")
  .option("--json", "print one JSON object")
  .action(async (options: CheckOptions) => (await import("./check")).check(options));

program
  .command("probe")
  .description("test whether an agent asks before it changes anything; this spends model tokens")
  .option("--agent <name>", "the agent (default: gatehouse.defaultAgent)")
  .option("--cwd <dir>", "the workspace folder, for the agent's config there", ".")
  .option("--settings <file>", "a VS Code settings file")
  .option("--accept-agent-config", "probe with the agent's config in the workspace")
  .option("--json", "print one JSON object")
  .option("--verbose", "print the agent's error output and the wire to stderr")
  .action(async (options: AgentOptions) => {
    process.exitCode = await (await import("./probe")).probe(options);
  });

program
  .command("history")
  .description("list decisions, newest first")
  .addOption(new Option("--outcome <outcome>", "only this outcome").choices(OUTCOMES))
  .option("--search <text>", "only decisions that hold this text, in any letter case")
  .option("--limit <n>", "at most this many", positiveInteger, 100)
  .option("--cwd <dir>", "only this workspace")
  .option("--settings <file>", "a VS Code settings file")
  .option("--json", "print one JSON object per line")
  .action(async (options: HistoryOptions) => {
    await (await import("./history")).history(options);
  });

program
  .command("undo")
  .description("put the files that a turn changed back as they were")
  .argument("[turn]", "the turn's id, or its start (default: the workspace's last that changed a file)")
  .option("--file <path>", "only this file; repeat it for more", collect)
  .option("--and-later", "also undo the turns of that session that came after it")
  .option("--yes", "go on although git's HEAD has moved")
  .option("--cwd <dir>", "the workspace folder", ".")
  .option("--json", "print one JSON object")
  .action(async (turn: string | undefined, options: UndoOptions) => {
    process.exitCode = await (await import("./undo")).undo(turn, options);
  });

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function positiveInteger(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(value);
}

// The reader of a pipe, such as `head`, may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.refused;
    return;
  }
  process.stderr.write(`gatehouse: ${inert(messageOf(error))}\n`);
  process.exitCode = error instanceof Refusal ? EXIT.refused : EXIT.failed;
});
