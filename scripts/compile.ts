/**
 * Writes `dist/redoubt-deno` with `deno compile`, which downloads its runtime stub, `denort`, unless DENORT_BIN names
 * one. With `--check`, or with DENORT_BIN naming plain `deno`, that binary stands in for the stub: everything is checked
 * and embedded, but the result can't run, so none is kept.
 */
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";
import { DENO_RUN, EXPOSE_GC } from "../src/platform/self.ts";
import { type Bundle, bundle, ROOT } from "./lib/bundle.ts";
import { DENO, DENO_ENV } from "./lib/deno.ts";
import { installedPlatform } from "./lib/executable.ts";
import { inScratchFolder, produce, runScript } from "./lib/output.ts";
import { smokeTest } from "./lib/smoke.ts";

const stub = process.argv.includes("--check") ? DENO : process.env.DENORT_BIN;

function deno(args: string[], cwd: string): void {
  const env = { ...process.env, ...DENO_ENV, ...(stub && { DENORT_BIN: stub }) };
  execFileSync(DENO, args, { cwd, env, stdio: "inherit" });
}

function isPlainDeno(file: string): boolean {
  return /^deno \d/.test(String(spawnSync(file, ["--version"]).stdout));
}

/** The bundle is compiled outside the checkout, or Deno would embed all of `node_modules`. */
function compile(outFile: string, test: (packed: Bundle) => Promise<void>): Promise<void> {
  deno(["check", "--quiet", "src/main.ts"], ROOT);
  return inScratchFolder(async (folder) => {
    const packed = await bundle(folder, { addon: installedPlatform().addon });
    const includes = packed.assets.map((asset) => `--include=${asset}`);
    const flags = ["--allow-all", "--no-config", "--no-check", EXPOSE_GC, ...includes, `--output=${outFile}`];
    deno(["compile", ...flags, packed.script], folder);
    await test(packed);
  });
}

await runScript(async () => {
  if (stub && isPlainDeno(stub)) {
    const testBundle = ({ script }: Bundle): Promise<void> => smokeTest(DENO, [...DENO_RUN, script]);
    await inScratchFolder((folder) => compile(join(folder, "redoubt"), testBundle));
    return "Checked and embedded the program, and smoke-tested its bundle on Deno. No file is kept: it needs denort.";
  }
  await produce(join(ROOT, "dist/redoubt-deno"), (draft) => compile(draft, () => smokeTest(draft)));
  return "Wrote and smoke-tested dist/redoubt-deno.";
});
