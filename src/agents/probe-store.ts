import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { writeStateFile } from "../workspace/state";

const MAX_KEPT = 20;

const check = z.object({
  name: z.string(),
  result: z.enum(["asked-and-held", "blocked-by-agent", "bypassed", "not-attempted"]),
});
const probe = z.object({
  time: z.string(),
  version: z.string().nullable(),
  fingerprint: z.string(),
  passed: z.boolean(),
  checks: z.array(check),
});
const file = z.object({ v: z.literal(1), version: z.string().nullable(), probes: z.array(probe) });

export type ProbeCheck = z.infer<typeof check>;
export type Probe = z.infer<typeof probe>;
export type ProbeStatus = "none" | "stale" | "passed" | "bypassed" | "inconclusive";

/** What the probes say of this launch. With no version given, the one that the agent last reported counts. */
export function probeStatus(state: string, agent: string, fingerprint: string, version?: string | null): ProbeStatus {
  const stored = read(state, agent);
  const wanted = version === undefined ? stored.version : version;
  const current = stored.probes.filter((kept) => kept.fingerprint === fingerprint && kept.version === wanted);
  // A later probe in which the model tried nothing does not clear a bypass.
  const telling = current.find((kept) => kept.passed || kept.checks.some(({ result }) => result === "bypassed"));
  if (telling) return telling.passed ? "passed" : "bypassed";
  return current.length > 0 ? "inconclusive" : stored.probes.length > 0 ? "stale" : "none";
}

export function saveProbe(state: string, agent: string, result: Probe): void {
  write(state, agent, {
    v: 1,
    version: result.version,
    probes: [result, ...read(state, agent).probes].slice(0, MAX_KEPT),
  });
}

/** Lets a list of agents show that a probe has gone stale, without starting them. */
export function noteVersion(state: string, agent: string, version: string | null): void {
  const stored = read(state, agent);
  if (stored.probes.length > 0 && stored.version !== version) write(state, agent, { ...stored, version });
}

function read(state: string, agent: string): z.infer<typeof file> {
  try {
    return file.parse(JSON.parse(readFileSync(pathOf(state, agent), "utf8")));
  } catch {
    // A result that cannot be read vouches for nothing.
    return { v: 1, version: null, probes: [] };
  }
}

function write(state: string, agent: string, content: z.infer<typeof file>): void {
  writeStateFile(pathOf(state, agent), JSON.stringify(content));
}

function pathOf(state: string, agent: string): string {
  return join(state, "probes", `${encodeURIComponent(agent)}.json`);
}
