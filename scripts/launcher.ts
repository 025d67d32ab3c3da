/** The `redoubt` command of the npm package. Node runs it, and it runs the bundle on the Deno that npm installed. */
import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { DENO_RUN } from "../src/platform/self.ts";
import { DENO, DENO_ENV } from "./lib/deno.ts";

const script = fileURLToPath(new URL("redoubt.js", import.meta.url));
const child = spawn(DENO, [...DENO_RUN, script, ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { ...process.env, ...DENO_ENV },
});

for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
// A terminal sends Ctrl-C to the child too.
process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal!]));
