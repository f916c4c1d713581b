import { readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { install } from "../../src/agents/install";
import { fetchRegistry } from "../../src/agents/registry";
import { startRegistry } from "../support/local-registry";
import { script, useScratch } from "../support/scratch";
import { startSession } from "../support/session";

async function start() {
  const scratch = useScratch({ "../agent.jsonl": "" });
  const registry = await startRegistry(scratch);
  onTestFinished(registry.stop);
  vi.stubEnv("npm_config_registry", registry.url);
  vi.stubEnv("npm_config_cache", scratch.path("../npm-cache"));
  const cancellation = new AbortController();
  const agents = await fetchRegistry(`${registry.url}/registry.json`, cancellation.signal);
  const progress = { signal: cancellation.signal, report() {} };
  const add = (id) =>
    install(agents.find((agent) => agent.id === id).distribution, `${scratch.state}/agents/${id}`, progress);
  return { registry, agents, add, cancellation, installed: () => readdirSync(`${scratch.state}/agents`) };
}

describe.skipIf(process.platform === "win32")("the registry", () => {
  test("offers only entries that are sound and can run here", async () => {
    const ids = (await start()).agents.map(({ id }) => id);
    expect(ids).toEqual([
      "binary-agent",
      "tampered",
      "escaping",
      "slow",
      "npm-agent",
      "missing-package",
      "python-agent",
      "gemini",
    ]);
  });

  test.each(["binary-agent", "npm-agent"])("installs %s, which then runs", async (id) => {
    const { add, installed } = await start();
    const s = startSession({ agent: await add(id) });
    expect([await s.session.prompt(script(() => {})), installed()]).toEqual(["end_turn", [id]]);
  });

  test("leaves a Python agent to uvx", async () => {
    expect(await (await start()).add("python-agent")).toMatchObject({ command: "uvx", args: ["acme==1.0", "acp"] });
  });

  test.each([
    ["tampered", "does not match the registry's checksum"],
    ["escaping", "does not hold the program"],
    ["missing-package", "404"],
  ])("refuses %s with the cause, and leaves nothing", async (id, cause) => {
    const { add, installed } = await start();
    await expect(add(id)).rejects.toThrow(cause);
    expect(installed()).toEqual([]);
  });

  test("leaves nothing after a cancel", async () => {
    const { add, installed, cancellation, registry } = await start();
    const adding = add("slow");
    await expect.poll(() => registry.requests).toContain("/slow.tar.gz");
    cancellation.abort();
    await expect(adding).rejects.toThrow("aborted");
    expect(installed()).toEqual([]);
  });

  test("is named when it cannot be had", async () => {
    const { registry, cancellation } = await start();
    await expect(fetchRegistry(`${registry.url}/missing.json`, cancellation.signal)).rejects.toThrow(
      "missing.json: 404",
    );
    await expect(fetchRegistry(`${registry.url}/agent.tar.gz`, cancellation.signal)).rejects.toThrow(
      "is not an ACP registry",
    );
  });
});
