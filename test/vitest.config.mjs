import { defineConfig } from "vitest/config";

const offline = process.env.GATEHOUSE_OFFLINE === "1";
const bench = process.env.GATEHOUSE_SUITE === "bench";

export default defineConfig({
  test: {
    include: [bench ? "test/bench/*.bench.ts" : "test/**/*.test.ts"],
    // These start programs that contact their makers, so they run only where `npm test` has cut the network.
    exclude: offline ? [] : ["test/agents/**", "test/**/*.browser.test.ts", "test/bench/editor*"],
    setupFiles: ["test/support/seed.ts"],
    maxWorkers: bench ? 1 : 2,
    testTimeout: bench ? 600_000 : 120_000,
    hookTimeout: bench ? 600_000 : 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
