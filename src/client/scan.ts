import { Buffer } from "node:buffer";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import {
  byUrgency,
  type Component,
  type CveRow,
  type Inventory,
  MAX_COMPONENTS,
  type ScanOutcome,
  type ScanResponse,
  scanResponseSchema,
  SIGNALS,
  warningText,
} from "../model/mod.ts";
import type { Answer, ApiClient } from "./client.ts";

/** The same on every machine, so that a build farm of short-lived hosts takes one of the key's slots, not all. */
export const DEFAULT_FINGERPRINT = "redoubt-scan-command";

const MAX_REQUEST_BYTES = 8 << 20;

/** The codes of refusals that a smaller batch may not meet. */
const TOO_MUCH = ["too_many_findings", "body_too_large", "json_too_large"];

/** Scans through `POST /scan`, in as many batches as the server's limits call for. */
export async function scanOnServer(
  client: ApiClient,
  { packages }: Inventory,
  { fingerprint }: { fingerprint: string },
): Promise<ScanOutcome> {
  const send = (components: Component[]): Promise<Answer<ScanResponse>> => {
    const body = JSON.stringify({ fingerprint, components });
    if (Buffer.byteLength(body) > MAX_REQUEST_BYTES) {
      throw new RedoubtError("body_too_large", "one component is too large to send. Check the inventory.");
    }
    return client.ask("scan", { method: "POST", body, schema: scanResponseSchema, expected: "scan result" });
  };
  const answers: Answer<ScanResponse>[] = [];
  for (let start = 0, size = MAX_COMPONENTS; start < packages.length || answers.length === 0;) {
    const batch = packages.slice(start, start + size).map(({ listed }) => listed);
    try {
      answers.push(await send(batch));
      start += batch.length;
    } catch (cause) {
      const code = codeOf(cause) ?? "scan_failed";
      if (batch.length <= 1 || !TOO_MUCH.includes(code)) {
        throw new RedoubtError(code, `Cannot scan on ${client.base.origin}: ${messageOf(cause)}`, { cause });
      }
      size = Math.ceil(batch.length / 2);
    }
  }
  return joined(answers);
}

function joined(batches: Answer<ScanResponse>[]): ScanOutcome {
  const answers = batches.map(({ body }) => body);
  const header = (name: string): string[] => batches.map(({ headers }) => String(headers[name] ?? ""));
  const urgency = ({ cisa_kev, epss, cvss }: CveRow): Parameters<typeof byUrgency>[0] => ({
    isInKev: cisa_kev,
    epss,
    cvss,
  });
  const results = answers.flatMap(({ results }) => results).sort((a, b) => byUrgency(urgency(a), urgency(b)));
  const undecided = answers.flatMap((answer) => answer.undecided ?? []);
  const warnings = new Set(answers.flatMap(({ warnings }) => warnings));
  if (new Set(header("x-snapshot-id")).size > 1) warnings.add(warningText({ code: "snapshot_changed" }));
  return {
    matched_cves: results.length,
    checked: answers.reduce((sum, { checked }) => sum + checked, 0),
    results,
    advisories: answers.flatMap(({ advisories }) => advisories),
    unchecked: answers.flatMap(({ unchecked }) => unchecked),
    ...(undecided.length > 0 && { undecided }),
    upgrades: answers.flatMap(({ upgrades }) => upgrades),
    // Each batch names the system that its packages are from.
    ...answers.every(({ end_of_life }) => end_of_life) && {
      end_of_life: [
        ...new Map(answers.flatMap(({ end_of_life }) => end_of_life!).map((row) => [JSON.stringify(row), row]))
          .values(),
      ],
    },
    warnings: [...warnings],
    snapshot: {
      id: header("x-snapshot-id")[0]!,
      built_at: header("x-snapshot-built-at")[0]!,
      stale: header("x-snapshot-stale").includes("true"),
      lacks: SIGNALS.filter((signal) => header("x-snapshot-lacks").join().split(/[ ,]+/).includes(signal)),
    },
  };
}
