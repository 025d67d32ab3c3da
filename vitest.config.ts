import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const SYSTEM_TESTS = "test/**/*.system.test.ts";

export default defineConfig({
  resolve: {
    // Oak gets the runtime's own Request and Response here, as it does in the bundle.
    alias: [{
      find: /^.*\/_dnt\.shims\.js$/,
      replacement: fileURLToPath(new URL("src/platform/oak_globals.ts", import.meta.url)),
    }],
  },
  // Node 20 has no `using` declarations.
  oxc: { target: "node20", jsx: { runtime: "automatic", importSource: "preact" } },
  test: {
    globalSetup: "test/support/global_setup.ts",
    server: { deps: { inline: ["@oakserver/oak"] } },
    // The default on two cores is one worker, and most tests wait for a child process or for the real data's build.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
    projects: [
      { extends: true, test: { name: "unit", include: ["test/**/*.test.ts"], exclude: [SYSTEM_TESTS] } },
      { extends: true, test: { name: "system", include: [SYSTEM_TESTS] } },
    ],
  },
});
