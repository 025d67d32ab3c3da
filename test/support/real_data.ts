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

/** Set REDOUBT_TEST_REAL_DIR to keep the builds between runs. */
const root = process.env.REDOUBT_TEST_REAL_DIR ?? join(process.env.REDOUBT_TEST_TEMP_DIR!, "real");

/** The folders that each snapshot is built from. Each build takes minutes of CI, so there are only these two. */
const FOLDERS = { upstream: ["upstream", "threat-ip"], advisories: ["upstream", "advisories"] };
type Which = keyof typeof FOLDERS;

const pathsIn = (home: string) => ({
  snapshot: join(home, "main-1.snapshot.zip"),
  signingKey: join(home, "keys/signing.key"),
  publicKey: join(home, "keys/signing.pub"),
  /** Holds the snapshot, imported. Tests may scan against it, and must not import into it or serve it. */
  dataDir: join(home, "data"),
});

async function must(args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(args);
  if (status !== 0) throw new Error(`redoubt ${args.join(" ")} failed: ${stderr}`);
  return stdout;
}

async function build(home: string, folders: string[]): Promise<BuildReport> {
  const paths = pathsIn(home);
  await must(["snapshot", "keygen", "--out", join(home, "keys")]);
  const sources = folders.map((folder) => join(DATA, folder));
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

function isFirstToAsk(home: string): boolean {
  try {
    mkdirSync(home);
    return true;
  } catch {
    return false;
  }
}

/** A snapshot of all of `upstream/`, with `threat-ip/` or with `advisories/`, built and imported by the real program. */
export async function realSnapshot(which: Which = "upstream") {
  const home = which === "upstream" ? root : `${root}-${which}`;
  const [outcome, done] = [join(home, "outcome.json"), join(home, "done")];
  if (isFirstToAsk(home)) {
    const result = await build(home, FOLDERS[which]).then(
      (report) => ({ report }),
      (error) => ({ error: error.message }),
    );
    writeFileSync(outcome, JSON.stringify(result));
    mkdirSync(done);
  }
  while (!existsSync(done)) await setTimeout(250);
  const { report, error } = JSON.parse(readFileSync(outcome, "utf8"));
  if (error) throw new Error(error);
  return { ...pathsIn(home), report: report as BuildReport };
}

/** The same, open in the test's own process. */
export async function realDataset(which?: Which) {
  const { dataDir, report } = await realSnapshot(which);
  const columns = readdirSync(dataDir, { recursive: true, encoding: "utf8" }).find((file) =>
    file.endsWith("cves.columns")
  );
  return { report, ...await openDerived(join(dataDir, columns!, "..")) };
}
