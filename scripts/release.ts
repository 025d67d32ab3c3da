/** Writes a release: an executable for each processor, with its notices and SBOM, under signed checksums. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { accessSync, copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { VERSION } from "../src/platform/self.ts";
import { ROOT } from "./lib/bundle.ts";
import { oldestGlibc, processorOf } from "./lib/elf.ts";
import { installedPlatform, packExecutable, type Platform } from "./lib/executable.ts";
import { billOfMaterials, licenceNotices, packagesIn } from "./lib/inventory.ts";
import { inScratchFolder, produce, runScript } from "./lib/output.ts";
import { smokeTest } from "./lib/smoke.ts";

const PROCESSORS = ["x64", "arm64"];
const DEPLOYMENT_FILES = [
  "redoubt.service",
  "redoubt-inventory.service",
  "redoubt-inventory.timer",
  "haproxy.cfg",
  "alerts.yml",
];
const OUT = "dist/release";

const isNative = (cpu: string): boolean => process.platform === "linux" && process.arch === cpu;
const sha256 = (file: string): string => createHash("sha256").update(readFileSync(file)).digest("hex");

/** Has npm install another processor's packages, which it checks against the lock file's hashes. */
function fetchPlatform(cpu: string, folder: string): Platform {
  for (const file of ["package.json", "package-lock.json"]) copyFileSync(join(ROOT, file), join(folder, file));
  const flags = ["--ignore-scripts", "--os=linux", `--cpu=${cpu}`, "--libc=glibc"];
  execFileSync("npm", ["ci", ...flags], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  return installedPlatform(`linux-${cpu}`, folder);
}

/** Writes one processor's files into `release`, and returns a line about them. */
async function releaseFor(cpu: string, platform: Platform, release: string): Promise<string> {
  const name = `redoubt-${VERSION}-linux-${cpu}`;
  const executable = join(release, name);
  const packages = packagesIn(await packExecutable(executable, platform), platform);
  const binaries = [executable, platform.addon];
  const foreign = binaries.find((file) => processorOf(file) !== cpu);
  if (foreign) throw new Error(`Cannot release for ${cpu}: "${foreign}" is for ${processorOf(foreign)}. Run "npm ci".`);
  if (isNative(cpu)) await smokeTest(executable);
  writeFileSync(`${executable}.notices.txt`, licenceNotices(packages));
  writeFileSync(`${executable}.cdx.json`, billOfMaterials(packages, sha256(executable)));
  return `${name}: needs glibc ${oldestGlibc(binaries)}; ${isNative(cpu) ? "smoke-tested" : "built but not run"}`;
}

function signChecksums(release: string, key: string): void {
  const sums = join(release, "SHA256SUMS");
  writeFileSync(sums, readdirSync(release).sort().map((file) => `${sha256(join(release, file))}  ${file}\n`).join(""));
  execFileSync("minisign", ["-S", "-s", key, "-m", sums, "-t", `Redoubt ${VERSION}`], { stdio: "inherit" });
}

await runScript(async () => {
  const { key } = parseArgs({ options: { key: { type: "string" } } }).values;
  if (!key) throw new Error('Cannot release without a minisign secret key. Run "npm run release -- --key FILE".');
  accessSync(key);
  const lines: string[] = [];
  await produce(join(ROOT, OUT), async (release) => {
    mkdirSync(release);
    for (const cpu of PROCESSORS) {
      lines.push(
        await inScratchFolder((folder) =>
          releaseFor(cpu, isNative(cpu) ? installedPlatform() : fetchPlatform(cpu, folder), release)
        ),
      );
    }
    for (const file of DEPLOYMENT_FILES) copyFileSync(join(ROOT, "docs/deploy", file), join(release, file));
    signChecksums(release, key);
  });
  return [...lines, `Wrote ${OUT}.`].join("\n");
});
