// `npm test` and `npm run bench`. Further arguments go to vitest; with any, the lint is left out.
import { spawnSync } from "node:child_process";
import { AGENT_PACKAGES, agentBin, CHROMIUM, codeServer, desktopCode, requireSystem, sh } from "./provision.mjs";

const bench = process.argv[2] === "--bench";
const args = process.argv.slice(bench ? 3 : 2);
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/vitest.config.mjs", ...args];
const env = { ...process.env, GATEHOUSE_SUITE: bench ? "bench" : "test" };

try {
  if (!bench && args.length === 0) sh("npm", ["run", "lint"]);
  sh("npm", ["run", "--silent", "package"]);
  if (process.platform === "linux" && !process.env.GATEHOUSE_DESKTOP) await runOffline();
  else await runOnDesktop();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

/** Real agents, code-server and Chromium contact their makers, so all tests run where there is only loopback. */
async function runOffline() {
  requireSystem({
    chromium: CHROMIUM,
    iproute2: ["ip", "/usr/sbin/ip"],
    "util-linux": ["unshare"],
    bsdutils: ["script"],
    git: ["git"],
    procps: ["ps"],
    bubblewrap: ["bwrap"],
  });
  await codeServer();
  for (const name of Object.keys(AGENT_PACKAGES)) await agentBin(name);
  const unshare = ["--net", ...(process.getuid() === 0 ? [] : ["--map-root-user"])];
  if (spawnSync("unshare", [...unshare, "true"]).status !== 0) {
    throw new Error(
      "The tests need a network namespace. On Ubuntu, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
    );
  }
  const script = 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"';
  sh("unshare", [...unshare, "sh", "-c", script, "sh", process.execPath, ...vitest], {
    env: { ...env, GATEHOUSE_OFFLINE: "1" },
  });
}

async function runOnDesktop() {
  console.log("The browser tests and the real agents need a network namespace, so they are left out of this run.");
  sh(process.execPath, vitest, { env: { ...env, GATEHOUSE_DESKTOP_CODE: await desktopCode() } });
}
