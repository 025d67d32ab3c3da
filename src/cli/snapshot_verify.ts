import type { Command } from "commander";
import { table } from "../base/mod.ts";
import type { Manifest } from "../model/mod.ts";
import { fingerprint, type PublicKey, readPublicKey, refusalOf, SnapshotFile, type Verified } from "../snapshot/mod.ts";
import { collect, jsonOption, report, warn } from "./common.ts";

export function addVerify(parent: Command): void {
  parent.command("verify")
    .description("check a snapshot's or a delta's signature and hash, and show what it holds")
    .argument("<file>", "the snapshot or delta")
    .requiredOption("--trust <pubkey>", "a public key that may have signed it; may be repeated", collect)
    .addOption(jsonOption())
    .action(async (file: string, options: { trust: string[]; json?: boolean }) => {
      const { manifest, signer } = await verify(file, await Promise.all(options.trust.map(readPublicKey)));
      const result = { valid: true, signed_by: signer.id, fingerprint: fingerprint(signer), ...manifest };
      report(options, result, () => [`"${file}" is whole, and its signature is good.`, "", ...lines(manifest, signer)]);
      if (Date.parse(manifest.expires_at) <= Date.now()) {
        warn(`It expired at ${manifest.expires_at}. An appliance will serve it, flagged as stale.`);
      }
    });
}

async function verify(file: string, trusted: PublicKey[]): Promise<Verified> {
  try {
    await using snapshot = await SnapshotFile.open(file, trusted);
    await snapshot.extract();
    return { manifest: snapshot.manifest, signer: snapshot.signer };
  } catch (error) {
    throw refusalOf(error, "verify", file);
  }
}

function lines(manifest: Manifest, signer: PublicKey): string[] {
  const { name, sequence, base, demo, sources } = manifest;
  return [
    ...table([
      ["Snapshot", `${name}, sequence ${sequence}${demo ? " (demo data)" : ""}`],
      ...base ? [["Delta from", `sequence ${base.sequence}, content ${base.content_digest}`]] : [],
      ["Built", manifest.built_at],
      ["Expires", manifest.expires_at],
      ["Content", manifest.content_digest],
      ["Signed by", `${signer.id}, fingerprint ${fingerprint(signer)}`],
    ]),
    "",
    ...table([
      ["SOURCE", "RECORDS", "DATE", "LICENCE"],
      ...sources.map(({ id, records, date, licence }) => [id, records, date.slice(0, 10) || "-", licence]),
    ]),
  ];
}
