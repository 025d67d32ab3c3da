import { Buffer } from "node:buffer";
import { readFile } from "node:fs/promises";
import process from "node:process";
import { z } from "zod";
import { codeOf, messageOf, RedoubtError, tryParseJson } from "../../base/mod.ts";
import {
  type HttpResponse,
  readBody,
  readCertificates,
  request,
  type RequestOptions,
  statusError,
  webUrl,
  withRetries,
} from "../../io/mod.ts";
import { type Component, type ScanResponse, scanResponseSchema, SIGNALS } from "../../model/mod.ts";
import { warn } from "../common.ts";
import type { Outcome } from "../../model/mod.ts";
import { scanInBatches } from "./outcome.ts";

/** The same on every machine, so that a build farm of short-lived hosts takes one of the key's slots, not all. */
export const DEFAULT_FINGERPRINT = "redoubt-scan-command";

const MAX_REQUEST_BYTES = 8 << 20;
const MAX_ANSWER_BYTES = 500 << 20;
const RETRYABLE = [429, 502, 504];

const refusalSchema = z.object({ detail: z.string(), code: z.string().default("refused") });

export interface ServerOptions {
  apiKeyFile?: string;
  caFile?: string;
  fingerprint: string;
}

/** Scans through a server's `POST /scan`. `server` is its address, with or without `/api/v1`. */
export async function scanOnServer(server: string, components: Component[], options: ServerOptions): Promise<Outcome> {
  const url = scanUrl(server);
  const post: RequestOptions = {
    method: "POST",
    headers: { "authorization": `Bearer ${await readKey(options.apiKeyFile)}`, "content-type": "application/json" },
    ca: options.caFile ? await readCertificates(options.caFile) : undefined,
  };
  const snapshots: Outcome["snapshot"][] = [];
  const scanBatch = async (batch: Component[]): Promise<ScanResponse> => {
    const body = JSON.stringify({ fingerprint: options.fingerprint, components: batch });
    if (Buffer.byteLength(body) > MAX_REQUEST_BYTES) throw tooLarge();
    const response = await send(url, { ...post, body });
    const answer = await readAnswer(response);
    snapshots.push(snapshotOf(response));
    return answer;
  };
  try {
    return withSnapshot(await scanInBatches(components, scanBatch), snapshots);
  } catch (cause) {
    throw new RedoubtError(codeOf(cause) ?? "scan_failed", `Cannot scan on ${url.origin}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

function scanUrl(server: string): URL {
  const url = webUrl(server);
  if (!url) throw new RedoubtError("usage", `--server "${server}" is not a URL. Give one such as https://HOST:PORT.`);
  url.pathname = url.pathname.replace(/(\/api\/v1(\/scan)?)?\/?$/, "/api/v1/scan");
  return url;
}

async function readKey(file: string | undefined): Promise<string> {
  const text = file === undefined ? process.env.REDOUBT_API_KEY : await readFile(file, "utf8").catch((cause) => {
    throw new RedoubtError("no_key", `Cannot read the key file "${file}": ${messageOf(cause)}.`, { cause });
  });
  const key = text?.trim() ?? "";
  if (/^[!-~]+$/.test(key)) return key;
  throw new RedoubtError(
    "no_key",
    "--server needs one API key, alone, in REDOUBT_API_KEY or in the file --api-key-file.",
  );
}

function send(url: URL, options: RequestOptions): Promise<HttpResponse> {
  return withRetries(async () => {
    const response = await request(url, options);
    if (RETRYABLE.includes(response.status)) throw statusError(response);
    return response;
  }, { retries: 3, backoffMs: 500, onRetry: (error) => warn(`${error.message}; trying again.`) });
}

async function readAnswer(response: HttpResponse): Promise<ScanResponse> {
  const body = tryParseJson((await readBody(response, MAX_ANSWER_BYTES)).toString());
  if (response.status === 413) throw tooLarge();
  const answer = scanResponseSchema.safeParse(body);
  if (response.status === 200 && answer.success) return answer.data;
  const refusal = refusalSchema.safeParse(body);
  if (refusal.success) {
    throw new RedoubtError(refusal.data.code, `it answered ${response.status}: ${refusal.data.detail}`);
  }
  throw new RedoubtError(
    "bad_answer",
    `it answered ${response.status}, with no scan result. Check the server's address.`,
  );
}

function tooLarge(): RedoubtError {
  return new RedoubtError("batch_too_large", "one component is too large to send. Check the inventory.");
}

function snapshotOf({ headers }: HttpResponse): Outcome["snapshot"] {
  return {
    id: String(headers["x-snapshot-id"] ?? ""),
    built_at: String(headers["x-snapshot-built-at"] ?? ""),
    stale: headers["x-snapshot-stale"] === "true",
    lacks: SIGNALS.filter((signal) => String(headers["x-snapshot-lacks"]).split(/[ ,]+/).includes(signal)),
  };
}

function withSnapshot(answer: ScanResponse, snapshots: Outcome["snapshot"][]): Outcome {
  const lacks = SIGNALS.filter((signal) => snapshots.some((each) => each.lacks.includes(signal)));
  const snapshot = { ...snapshots[0]!, stale: snapshots.some((each) => each.stale), lacks };
  const warnings = [...answer.warnings];
  if (snapshot.stale && !warnings.some((warning) => warning.includes("stale"))) {
    warnings.push("The server's data is stale, so recent flaws may be missing. It needs a newer snapshot.");
  }
  if (snapshots.some((each) => each.id !== snapshot.id)) {
    warnings.push("The server changed snapshots between two batches. Scan again for an answer from one snapshot.");
  }
  return { ...answer, warnings, snapshot };
}
