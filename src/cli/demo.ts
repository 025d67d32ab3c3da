import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import type { Command } from "commander";
import { createKey } from "../access/mod.ts";
import { DAY_MS, RedoubtError } from "../base/mod.ts";
import { buildSnapshot } from "../builder/mod.ts";
import { starterFiles } from "../platform/mod.ts";
import { generateKeyPair } from "../snapshot/mod.ts";
import { importSnapshot, prepareDataDir, readPosition, readTrustedKeys, trustKey, untrustKey } from "../store/mod.ts";
import { keepDemoSystems, LATE_SOURCES } from "./demo_site.ts";
import { auditKey } from "./key.ts";
import { type Address, listenOption, serve } from "./serve.ts";
import { openSite } from "./site/open.ts";
import { workFolder } from "./work_folder.ts";

export function addDemo(parent: Command): void {
  parent.command("demo").description("serve a small demo snapshot, with a dozen made-up systems")
    .option("--data <dir>", "keep the demo's data in this directory (default: a temporary one)")
    .addOption(listenOption())
    .action(demo);
}

async function demo(flags: { data?: string; listen: Address }): Promise<void> {
  using temporary = flags.data === undefined ? workFolder(temporaryHome()) : undefined;
  const data = flags.data ?? join(temporary!.path, "data");
  await prepareDataDir(data);
  if (!(await readPosition(data)).live) {
    await installDemoSnapshot(data, { without: LATE_SOURCES });
    await keepDemoSystems(data);
  }
  const counts = await installDemoSnapshot(data);
  // Opening the site judges it, so that the first page already shows what this snapshot changed.
  await (await openSite(data))[Symbol.asyncDispose]();
  const issued = await createKey(data, { plan: "pro", slots: "unlimited", name: "demo", role: "admin" });
  await auditKey(data, "key_created", issued);
  process.stdout.write(
    `DEMO DATA: ${counts}, under a throwaway signing key. Never judge a real system by it.\n\nAPI key: ${issued.key}\n\n`,
  );
  // From here a signal drains the server, and the folder goes once that is done.
  temporary?.releaseSignals();
  await serve(
    { data, listen: flags.listen, logLevel: "warn" },
    (url) => void process.stdout.write(examples(url, issued.key)),
  );
}

/** A bare container may have no temp folder. */
function temporaryHome(): string {
  return existsSync(tmpdir()) ? tmpdir() : ".";
}

/** Takes the starter sources through the real pipeline. The signing key never leaves memory. */
async function installDemoSnapshot(data: string, { without }: { without?: RegExp } = {}): Promise<string> {
  const [{ live, highestSequence }, formerKeys] = [await readPosition(data), await readTrustedKeys(data)];
  if (live ? !live.demo : formerKeys.length > 0) {
    const message =
      `Cannot run the demo in "${data}": it is a real appliance's data directory. Give --data an empty one.`;
    throw new RedoubtError("not_a_demo", message);
  }
  using work = workFolder(data);
  const sources = join(work.path, "starter");
  for (const [name, content] of starterFiles()) {
    if (without?.test(name)) continue;
    await mkdir(dirname(join(sources, name)), { recursive: true });
    await writeFile(join(sources, name), content);
  }
  const [key, file] = [generateKeyPair(), join(work.path, "demo.snapshot.zip")];
  const { report } = await buildSnapshot(file, {
    paths: [sources],
    sourcesFiles: [join(sources, "ip/sources.toml")],
    workDir: work.path,
    key,
    name: "demo",
    sequence: highestSequence + 1,
    lifetimeMs: 365 * DAY_MS,
    demo: true,
  });
  await trustKey(data, key.publicKey);
  await importSnapshot(data, file, { via: "command", allowShrink: live !== undefined });
  for (const former of formerKeys) await untrustKey(data, former.id);
  return `${report.cves} CVEs and ${report.ips} documentation addresses`;
}

function examples(url: string, key: string): string {
  const curl = `curl -H 'Authorization: Bearer ${key}'`;
  const components = [{ vendor: "openssl", product: "openssl", version: "1.0.1f" }];
  const scan = JSON.stringify({ fingerprint: "demo-0123456789abcdef", components });
  return `
Open ${url}/ in a browser, or try:

  ${curl} '${url}/api/v1/cve/CVE-2021-44228'
  ${curl} '${url}/api/v1/cve?cisa_kev=true&limit=3'
  ${curl} '${url}/api/v1/ip/feed?limit=3'
  ${curl} '${url}/api/v1/findings?cisa_kev=true&group=flaw&limit=3'
  ${curl} '${url}/api/v1/scan' -H 'Content-Type: application/json' -d '${scan}'

Press Ctrl-C to stop.
`;
}
