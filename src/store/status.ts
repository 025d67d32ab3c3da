import type { IpView } from "../dataset/mod.ts";
import { isStanding, type Status, type Warning, warningText } from "../model/mod.ts";
import type { History } from "./audit.ts";
import { coverageOf, coverageWarnings } from "./coverage.ts";
import { clockWarning, sourceAges, spaceWarnings, staleAt, staleWarnings } from "./freshness.ts";
import type { Install } from "./install.ts";
import { readState } from "./state.ts";
import { includesKey, readTrustedKeys } from "./trust.ts";

export interface StatusFacts {
  live: { install: Install; asOf: string; ips: IpView | undefined } | undefined;
  history: History;
  warnings: string[];
  now: number;
}

/** All that whoever relies on this snapshot's answers should be told. */
export async function warningsAbout(dataDir: string, install: Install, now: number): Promise<Warning[]> {
  return (await warningsForScans(dataDir, install, now)).filter(isStanding);
}

/** The same, and what only a scan of a certain release or small ecosystem should be told. */
export async function warningsForScans(
  dataDir: string,
  { id, manifest, signer }: Install,
  now: number,
): Promise<Warning[]> {
  const trusted = includesKey(await readTrustedKeys(dataDir), signer);
  const { notice } = await readState(dataDir);
  const { demo, missing_downloads: files = [] } = manifest;
  const warnings: (Warning | false | undefined)[] = [
    !!notice && { code: "data_directory", notice },
    !trusted && { code: "untrusted_signer", snapshot: id, key: signer.id },
    demo && { code: "demo_data" },
    files.length > 0 && { code: "missing_downloads", files },
    ...coverageWarnings(manifest),
    ...staleWarnings(manifest, now),
    ...spaceWarnings(manifest, now),
    clockWarning(manifest, now),
  ];
  return warnings.filter((warning) => !!warning);
}

export async function composeStatus(dataDir: string, { live, history, warnings, now }: StatusFacts): Promise<Status> {
  if (!live) {
    return {
      ready: false,
      stale: false,
      snapshot: null,
      counts: { cves: 0, ips: 0, withheld_ips: 0 },
      sources: [],
      coverage: null,
      ...history,
      warnings: [...new Set(warnings), 'No snapshot is live. Run "redoubt snapshot import".'],
    };
  }
  const { id, manifest, signer } = live.install;
  const { name, sequence, built_at, expires_at, content_digest, demo, rows } = manifest;
  return {
    ready: true,
    stale: now >= staleAt(manifest),
    snapshot: {
      id,
      name,
      sequence,
      built_at,
      expires_at,
      as_of: live.asOf,
      content_digest,
      signed_by: signer.id,
      signer_trusted: includesKey(await readTrustedKeys(dataDir), signer),
      demo,
    },
    counts: { cves: rows.cve ?? 0, ips: live.ips?.size ?? rows.ip ?? 0, withheld_ips: live.ips?.withheld ?? 0 },
    sources: sourceAges(manifest, now),
    coverage: coverageOf(manifest, now),
    ...history,
    warnings: [...new Set([...warnings, ...(await warningsAbout(dataDir, live.install, now)).map(warningText)])],
  };
}
