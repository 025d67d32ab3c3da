/** The real data beside the checkout, for system tests. It is built once for a whole run. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { BuildReport } from "../../src/builder/mod.ts";
import { openDerived } from "./dataset.ts";
import { run } from "./program.ts";

export const DATA = fileURLToPath(new URL("../../../shared/data", import.meta.url));

/** Long enough for whichever test asks first, and so does the building. */
export const REAL_DATA_TIMEOUT_MS = 600_000;

/** Set REDOUBT_TEST_REAL_DIR to keep the build between runs. */
const home = process.env.REDOUBT_TEST_REAL_DIR ?? join(process.env.REDOUBT_TEST_TEMP_DIR!, "real");

const paths = {
  snapshot: join(home, "main-1.snapshot.zip"),
  signingKey: join(home, "keys/signing.key"),
  publicKey: join(home, "keys/signing.pub"),
  /** Holds the snapshot, imported. Tests may scan against it, and must not import into it or serve it. */
  dataDir: join(home, "data"),
};

async function must(args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(args);
  if (status !== 0) throw new Error(`redoubt ${args.join(" ")} failed: ${stderr}`);
  return stdout;
}

async function build(): Promise<BuildReport> {
  await must(["snapshot", "keygen", "--out", join(home, "keys")]);
  const sources = [join(DATA, "upstream"), join(DATA, "threat-ip")];
  const report = await must([
    "snapshot",
    "build",
    ...sources,
    "--key",
    paths.signingKey,
    "--out",
    paths.snapshot,
    "--json",
  ]);
  await must(["trust", "add", paths.publicKey, "--data", paths.dataDir]);
  await must(["snapshot", "import", paths.snapshot, "--data", paths.dataDir]);
  return JSON.parse(report);
}

function isFirstToAsk(): boolean {
  try {
    mkdirSync(home);
    return true;
  } catch {
    return false;
  }
}

/** A snapshot of all of `upstream/` and `threat-ip/`, built and imported by the real program. */
export async function realSnapshot(): Promise<typeof paths & { report: BuildReport }> {
  const [outcome, done] = [join(home, "outcome.json"), join(home, "done")];
  if (isFirstToAsk()) {
    const result = await build().then((report) => ({ report }), (error) => ({ error: error.message }));
    writeFileSync(outcome, JSON.stringify(result));
    mkdirSync(done);
  }
  while (!existsSync(done)) await setTimeout(250);
  const { report, error } = JSON.parse(readFileSync(outcome, "utf8"));
  if (error) throw new Error(error);
  return { ...paths, report };
}

/** The same, open in the test's own process. */
export async function realDataset() {
  const { dataDir, report } = await realSnapshot();
  const columns = readdirSync(dataDir, { recursive: true, encoding: "utf8" }).find((file) =>
    file.endsWith("cves.columns")
  );
  return { report, ...await openDerived(join(dataDir, columns!, "..")) };
}
