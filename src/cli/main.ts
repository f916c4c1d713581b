#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { OUTCOMES, SOURCES } from "../history/record";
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
  .addOption(oneOrMore("--outcome <outcome>", "only this outcome", OUTCOMES))
  .addOption(oneOrMore("--kind <kind>", "only this kind", KINDS))
  .addOption(oneOrMore("--source <source>", "only this source", SOURCES))
  .option("--agent <name>", "only this agent; repeat it for more", collect)
  .option("--session <id>", "only the session whose id starts so; repeat it for more", collect)
  .option("--cwd <dir>", "only this workspace")
  .option("--since <time>", "only from this time on: 2027-01-31, 2027-01-31T14:00, or an age such as 2h or 7d")
  .option("--until <time>", "only before this time")
  .option("--file <path>", "only decisions about this file or folder")
  .option("--search <text>", "only decisions that hold this text, in any letter case")
  .option("--limit <n>", "at most this many", positiveInteger, 100)
  .addOption(new Option("--all", "with no limit").conflicts("limit"))
  .addOption(new Option("--explain", "add the gate's steps, and what came of each decision").conflicts("csv"))
  .addOption(mode("--replay <profile>", "list only what this profile would answer otherwise"))
  .addOption(mode("--suggest", "list rules for what you approved again and again"))
  .addOption(mode("--count", "count the decisions by outcome, kind, source, agent, session and workspace"))
  .addOption(mode("--clear", "delete the decisions of every workspace, after asking"))
  .option("--yes", "with --clear, do not ask")
  .option("--settings <file>", "a VS Code settings file")
  .option("--json", "print one JSON object per line")
  .addOption(mode("--csv", "print CSV").conflicts("json"))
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

function oneOrMore(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, `${description}; repeat it for more`)
    .choices(choices)
    .argParser((value, earlier?: string[]) => {
      if (!choices.includes(value)) throw new InvalidArgumentError(`Allowed choices are ${choices.join(", ")}.`);
      return collect(value, earlier);
    });
}

/** One of the things that `history` can do in place of listing. */
function mode(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.conflicts(["replay", "suggest", "count", "clear", "csv"].filter((name) => name !== option.name()));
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
