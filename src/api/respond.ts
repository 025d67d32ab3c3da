/** The outermost middleware: it turns whatever came of a request into the response, a metric and a log line. */
import { randomBytes } from "node:crypto";
import { collectYoungGarbage, freeBytes } from "../platform/mod.ts";
import type { ServerLog } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import { type Context, type Middleware, respondWith, sourceOf } from "./oak.ts";
import { refusal, Refused, type Reply } from "./reply.ts";
import type { Call } from "./route.ts";

/** The label of every request that matches no route. */
export const UNMATCHED = "unmatched";

const MAX_URL_LENGTH = 4096;

/** Each collection costs most of a millisecond. A lookup leaves little garbage, a search more, and a scan megabytes. */
const COLLECTIONS = {
  lookup: { delayMs: 250, isDue: false },
  query: { delayMs: 80, isDue: false },
  body: { delayMs: 50, isDue: false },
};

/** Any other method is logged as OTHER, since it is a client's text. */
const METHODS = new Set(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]);

export function respond({ metrics, log }: { metrics: Metrics; log: ServerLog }): Middleware {
  const idPrefix = randomBytes(6).toString("hex");
  let count = 0;
  return async (context, next) => {
    const { state, request } = context;
    const id = `${idPrefix}-${++count}`, startedAt = performance.now();
    state.now = Date.now();
    state.label = UNMATCHED;
    try {
      checkUrl(context);
      await next();
    } catch (error) {
      state.reply = error instanceof Refused ? error.reply : internalError(error, { id, key: state.key, log });
    }
    const { call, label: route, now } = state;
    const { status, headers, body, code } = state.reply!;
    headers["X-Request-Id"] = id;
    if (call) describeCall(call, headers, now);
    // `HeldAnswers` has made any parts a stream.
    respondWith(context, new Response(body as Exclude<typeof body, unknown[]>, { status, headers }));
    // A response has its own copy of the bytes.
    if (body instanceof Uint8Array) freeBytes(body);

    const ms = performance.now() - startedAt;
    metrics.meter(route).record(status, ms);
    if (code) metrics.countRefusal(code);
    const method = METHODS.has(request.method) ? request.method : "OTHER";
    collectSoon(method !== "GET" ? COLLECTIONS.body : call?.url.search ? COLLECTIONS.query : COLLECTIONS.lookup);
    // A 404 is an everyday answer to a lookup, and is not worth the system call.
    const address = status >= 400 && status !== 404 ? request.ip : undefined;
    log.request({ id, method, route, status, ms, keyId: call?.account.record.id, code, address }, now);
  };
}

/** Bun lets garbage grow in step with the indexes, so a run of requests would double the server's memory. */
function collectSoon(collection: { delayMs: number; isDue: boolean }): void {
  if (collection.isDue) return;
  collection.isDue = true;
  setTimeout(() => {
    collection.isDue = false;
    collectYoungGarbage();
  }, collection.delayMs);
}

/** It is no middleware of its own, since each of those costs a lookup a few percent of its rate. */
function checkUrl(context: Context): void {
  if (sourceOf(context).url.length > MAX_URL_LENGTH) {
    throw new Refused(414, "url_too_long", `The URL is over ${MAX_URL_LENGTH} characters. Shorten it.`);
  }
  try {
    // Left to itself, the router would decode the path twice, and throw at a stray percent sign.
    context.routerPath = context.request.url.pathname;
  } catch {
    throw new Refused(400, "invalid_url", "The request's target and Host header do not make a URL.");
  }
}

function internalError(error: unknown, { id, key, log }: { id: string; key?: string; log: ServerLog }): Reply {
  // An error may quote what the client sent.
  const trace = error instanceof Error ? `${error.message}\n${error.stack}` : String(error);
  const cause = (key ? trace.replaceAll(key, "[key]") : trace).replace(/rdt_v1_\w+/g, "[key]");
  log.event("error", "A request failed", { request_id: id, cause });
  return refusal(500, "internal_error", `The appliance failed on this request. Its log has the cause under ${id}.`);
}

function describeCall({ account, provenance }: Call, headers: Reply["headers"], now: number): void {
  if (account.record.credits !== "unlimited") headers["X-Credits-Remaining"] = String(account.creditsLeft);
  if (!provenance) return;
  headers["X-Snapshot-Id"] = provenance.id;
  headers["X-Snapshot-Built-At"] = provenance.builtAt;
  if (now >= provenance.staleAt) headers["X-Snapshot-Stale"] = "true";
}
