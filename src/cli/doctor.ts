import { stat } from "node:fs/promises";
import type { Command } from "commander";
import { listKeys, repairNotice } from "../access/mod.ts";
import { DAY_MS, messageOf, RedoubtError, table } from "../base/mod.ts";
import { type Check, checkDataDir, readAuditEvents, requireDataDir, revokedApiKeys } from "../store/mod.ts";
import { readCertificate, readPrivateKey } from "./certificate.ts";
import { dataOption, jsonOption, report } from "./common.ts";

interface Flags {
  data: string;
  tlsCert?: string;
  tlsKey?: string;
  json?: boolean;
}

type Finding = Omit<Check, "name">;

const RENEW_WITHIN_DAYS = 30;

export function addDoctor(parent: Command): void {
  parent.command("doctor")
    .description("check permissions, disk, clock, trust, the certificate and the live snapshot")
    .addOption(dataOption())
    .option("--tls-cert <file>", "the server's certificate, as PEM")
    .option("--tls-key <file>", "its private key, as PEM")
    .addOption(jsonOption())
    .action(doctor);
}

async function doctor(flags: Flags): Promise<void> {
  const directory = await attempt("directory", async () => {
    await requireDataDir(flags.data);
    return { result: "ok", message: `"${flags.data}" has a format that this release reads.` };
  });
  const checks = [
    directory,
    ...directory.result === "ok"
      ? [...await checkDataDir(flags.data), await attempt("api_keys", () => checkApiKeys(flags.data))]
      : [],
    await attempt("certificate", () => checkCertificate(flags, Date.now())),
  ];
  const failed = checks.filter(({ result }) => result === "fail").map(({ name }) => name);
  report(
    flags,
    { ok: failed.length === 0, checks },
    () =>
      table(checks.map(({ name, result, message }) => [result === "ok" ? "ok" : result.toUpperCase(), name, message])),
  );
  if (failed.length > 0) throw new RedoubtError("unhealthy", `These checks failed: ${failed.join(", ")}.`);
}

async function attempt(name: string, check: () => Promise<Finding>): Promise<Check> {
  return { name, ...await check().catch((error) => ({ result: "fail", message: messageOf(error) } as const)) };
}

async function checkApiKeys(dataDir: string): Promise<Finding> {
  const active = (await listKeys(dataDir)).filter(({ status }) => status === "active");
  const revoked = revokedApiKeys(await readAuditEvents(dataDir));
  const id = active.find(({ id }) => revoked.has(id))?.id;
  if (id) return { result: "fail", message: `${id} was revoked, and works again. Run "redoubt key revoke ${id}".` };
  const notice = await repairNotice(dataDir);
  if (notice) return { result: "warn", message: notice };
  if (active.length > 0) return { result: "ok", message: `${active.length} active.` };
  return { result: "warn", message: 'None is active, so no client can ask. Run "redoubt key create".' };
}

async function checkCertificate({ tlsCert, tlsKey }: Flags, now: number): Promise<Finding> {
  const fail = (message: string): Finding => ({ result: "fail", message });
  if (tlsCert === undefined) {
    if (tlsKey !== undefined) return fail("--tls-key was given without --tls-cert. Give both.");
    return { result: "ok", message: "Not checked. To check it, give --tls-cert and --tls-key." };
  }
  const { parsed: certificate } = await readCertificate(tlsCert);
  const [from, until] = [new Date(certificate.validFrom), new Date(certificate.validTo)];
  if (now >= until.getTime()) return fail(`"${tlsCert}" expired at ${until.toISOString()}. Renew it.`);
  if (now < from.getTime()) return fail(`"${tlsCert}" is not valid until ${from.toISOString()}. Check the clock.`);
  if (tlsKey === undefined) return { result: "warn", message: "Its key was not checked. Give --tls-key too." };
  if (!certificate.checkPrivateKey((await readPrivateKey(tlsKey)).parsed)) {
    return fail(`"${tlsKey}" is not the key of "${tlsCert}". Give the pair that belongs together.`);
  }
  if ((await stat(tlsKey)).mode & 0o007) return fail(`Any user can read "${tlsKey}". Run chmod o= on it.`);
  const days = Math.floor((until.getTime() - now) / DAY_MS);
  if (days < RENEW_WITHIN_DAYS) return { result: "warn", message: `"${tlsCert}" expires in ${days} days. Renew it.` };
  return { result: "ok", message: `It matches its key, and is valid until ${until.toISOString()}.` };
}
