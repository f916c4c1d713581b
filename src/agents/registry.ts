import * as z from "zod";
import { messageOf } from "../text/words";

export const OFFICIAL_REGISTRY = "https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json";

const launch = z.object({ args: z.array(z.string()).default([]), env: z.record(z.string(), z.string()).default({}) });
// A name that could pass for an option, a path or a URL is no package name.
const packaged = launch.extend({ package: z.string().regex(/^(@[\w.-]+\/)?\w[\w.-]*((@|==)[\w.+-]+)?$/) });
const binary = launch.extend({
  archive: z.url({ protocol: /^https?$/ }),
  cmd: z.string(),
  sha256: z.string().optional(),
});
const entry = z.object({
  id: z.string().regex(/^[a-z\d][a-z\d-]*$/),
  name: z.string(),
  version: z.string(),
  description: z.string().default(""),
  distribution: z.object({
    npx: packaged.optional(),
    uvx: packaged.optional(),
    binary: z.record(z.string(), binary).optional(),
  }),
});

export type Distribution =
  ({ type: "npm" | "uvx" } & z.infer<typeof packaged>) | ({ type: "binary" } & z.infer<typeof binary>);

export interface RegistryAgent extends Omit<z.infer<typeof entry>, "distribution"> {
  distribution: Distribution;
}

/** The registry's agents that can run on this machine. An entry that cannot be read costs that entry alone. */
export async function fetchRegistry(url: string, signal: AbortSignal): Promise<RegistryAgent[]> {
  const body: unknown = await (await download(url, signal)).json().catch(() => undefined);
  const agents = z.object({ agents: z.array(entry.optional().catch(undefined)) }).safeParse(body).data?.agents;
  if (!agents) throw new Error(`${url} is not an ACP registry.`);
  const platform = `${process.platform.replace("win32", "windows")}-${process.arch === "arm64" ? "aarch64" : "x86_64"}`;
  return agents.flatMap((agent): RegistryAgent[] => {
    const { binary: binaries, npx, uvx } = agent?.distribution ?? {};
    const own = binaries?.[platform];
    const distribution: Distribution | undefined = own
      ? { type: "binary", ...own }
      : npx
        ? { type: "npm", ...npx }
        : uvx && { type: "uvx", ...uvx };
    return agent && distribution ? [{ ...agent, distribution }] : [];
  });
}

export async function download(url: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error: Error) => {
    throw new Error(`Cannot fetch ${url}: ${messageOf(error.cause ?? error)}`);
  });
  if (!response.ok) throw new Error(`Cannot fetch ${url}: ${response.status} ${response.statusText}`);
  return response;
}
