import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { SCRIPTED_AGENT } from "./scratch";

/** An ACP registry and an npm registry on loopback. Every agent that they serve is the scripted one. */
export async function startRegistry(scratch) {
  const program = `#!/usr/bin/env node\n${readFileSync(SCRIPTED_AGENT, "utf8")}`;
  const pack = (manifest) => {
    scratch.write("../pack/package/package.json", JSON.stringify(manifest));
    chmodSync(scratch.write("../pack/package/agent.mjs", program), 0o755);
    return execFileSync("tar", ["-czf", "-", "package"], { cwd: scratch.path("../pack") });
  };
  const routes = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url);
    requests.push(path);
    if (path !== "/slow.tar.gz") response.writeHead(routes.has(path) ? 200 : 404).end(routes.get(path));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as any).port}`;

  for (const [name, version, command] of [
    ["@acme/npm-agent", "1.0.0", "acme"],
    ["@aaif/goose-acp", "1.50.0", "goose"],
  ]) {
    const manifest = { name, version, bin: { [command]: "agent.mjs" } };
    routes.set(`/${command}.tgz`, pack(manifest));
    const versions = { [version]: { ...manifest, dist: { tarball: `${url}/${command}.tgz` } } };
    routes.set(`/${name}`, JSON.stringify({ name, versions, "dist-tags": { latest: version } }));
  }
  routes.set("/agent.tar.gz", pack({}));
  const sha256 = createHash("sha256").update(routes.get("/agent.tar.gz")).digest("hex");
  const binary = (changes) => {
    const target = { archive: `${url}/agent.tar.gz`, cmd: "./package/agent.mjs", args: ["acp"], sha256, ...changes };
    const platforms = ["linux", "darwin"].flatMap((system) => [`${system}-x86_64`, `${system}-aarch64`]);
    return { binary: Object.fromEntries(platforms.map((platform) => [platform, target])) };
  };
  const agents = Object.entries({
    "binary-agent": binary({}),
    tampered: binary({ sha256: "0".repeat(64) }),
    escaping: binary({ cmd: "../../../agent.jsonl" }),
    slow: binary({ archive: `${url}/slow.tar.gz` }),
    "npm-agent": { npx: { package: "@acme/npm-agent@1.0.0" } },
    "missing-package": { npx: { package: "@acme/missing@1.0.0" } },
    "python-agent": { uvx: { package: "acme==1.0", args: ["acp"] } },
    "option-as-package": { npx: { package: "--global" } },
    "other-system": { binary: { "plan9-x86_64": { archive: url, cmd: "a" } } },
    "../outside": binary({}),
    gemini: { npx: { package: "@google/gemini-cli@1.0.0" } },
  }).map(([id, distribution]) => ({ id, name: id, version: "1.0.0", description: "An agent.", distribution }));
  routes.set("/registry.json", JSON.stringify({ version: "1.0.0", agents }));
  return {
    url,
    requests,
    stop: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}
