import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { holds } from "../policy/scope";
import type { AgentSettings } from "../settings/schema";
import { endTree, startTree } from "../workspace/process-tree";
import { realPath } from "../workspace/real-path";
import { type Distribution, download } from "./registry";

export interface Progress {
  signal: AbortSignal;
  report(step: string): void;
}

/** Installs into `folder`, whole or not at all, and returns how to start the agent. */
export async function install(distribution: Distribution, folder: string, progress: Progress): Promise<AgentSettings> {
  const { args, env } = distribution;
  // uv keeps its own cache, and fetches on first use.
  if (distribution.type === "uvx") return { command: "uvx", args: [distribution.package, ...args], env };
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const staging = realPath(await mkdtemp(`${folder}.partial-`)) as string;
  try {
    const command =
      distribution.type === "binary"
        ? await unpack(distribution, staging, progress)
        : await installPackage(distribution.package, staging, progress);
    progress.signal.throwIfAborted();
    await rm(folder, { recursive: true, force: true });
    await rename(staging, folder);
    return { command: join(folder, relative(staging, command)), args, env };
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function installPackage(spec: string, folder: string, progress: Progress): Promise<string> {
  progress.report(`npm is fetching ${spec}`);
  // Without one, npm would look upwards for a project to install into.
  await writeFile(join(folder, "package.json"), "{}");
  await run("npm", ["install", "--no-audit", "--no-fund", "--no-update-notifier", spec], folder, progress.signal);
  const name = spec.replace(/(?<=.)@.*/, "");
  const { bin } = JSON.parse(await readFile(join(folder, "node_modules", name, "package.json"), "utf8")) as {
    bin?: string | object;
  };
  const commands = typeof bin === "object" ? Object.keys(bin) : bin ? [basename(name)] : [];
  const command = commands.find((candidate) => candidate === basename(name)) ?? commands[0];
  if (!command) throw new Error(`${spec} has no program to run.`);
  return join(folder, "node_modules", ".bin", command);
}

async function unpack(
  { archive, cmd, sha256 }: Distribution & { type: "binary" },
  folder: string,
  progress: Progress,
): Promise<string> {
  const { signal } = progress;
  const command = resolve(folder, cmd);
  const file = join(folder, ".download");
  progress.report(`Downloading ${archive}`);
  const { body } = await download(archive, signal);
  await pipeline(body as unknown as AsyncIterable<Uint8Array>, createWriteStream(file), { signal });
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  if (sha256 !== undefined && hash.digest("hex") !== sha256.toLowerCase()) {
    throw new Error(`${archive} does not match the registry's checksum, so it was not installed.`);
  }

  progress.report("Unpacking");
  const path = new URL(archive).pathname;
  // Elsewhere than on Linux, tar reads zip files too.
  if (path.endsWith(".zip") && process.platform === "linux") await run("unzip", ["-q", file], folder, signal);
  else if (/\.(zip|tar(\.\w+)?|t[gbx]z2?)$/.test(path)) await run("tar", ["-xf", file], folder, signal);
  else if (holds(folder, command)) await rename(file, command);
  await rm(file, { force: true });
  if (!existsSync(command) || !holds(folder, realPath(command) ?? ""))
    throw new Error(`${archive} does not hold the program ${cmd}.`);
  await chmod(command, 0o755);
  return command;
}

async function run(command: string, args: string[], cwd: string, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const child = startTree({ command, args, cwd, env: process.env }, "ignore");
  let output = "";
  for (const pipe of [child.stdout, child.stderr])
    pipe.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-1000)));
  try {
    const [code] = await once(child, "close", { signal });
    if (code !== 0) throw new Error(`${command} failed: ${output.trim()}`);
  } catch (error) {
    await endTree(child);
    throw (error as NodeJS.ErrnoException).code === "ENOENT"
      ? new Error(`The install needs ${command}, which is not on PATH.`)
      : error;
  }
}
