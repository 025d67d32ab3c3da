/** The life of one request: the checks in their order, the route, then the credit, headers, metrics and log. */
import { randomBytes } from "node:crypto";
import type { Account, Keyring } from "../access/mod.ts";
import { collectYoungGarbage } from "../platform/mod.ts";
import { admit, missingKey, presentedKey, Strangers } from "./guard.ts";
import type { ServerLog } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import { refusal, Refused, type Reply } from "./reply.ts";
import type { Call, Route } from "./route.ts";

/** Any other method is logged as OTHER, since it is a client's text. */
const METHODS = new Set(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]);

/** The runtime lets garbage grow in step with the heap, in which it counts the indexes. */
const REQUESTS_A_COLLECTION = 8192;

/** A request as the router hands it over. */
export interface Arrival {
  request: Request;
  url: URL;
  params: Call["params"];
  /** Looking this up costs a system call. */
  peer: { readonly ip: string };
}

/** What is known of a request that is being answered. */
interface Progress {
  startedAt: number;
  now: number;
  id: string;
  call?: Call;
  holdsCredit?: boolean;
}

export class Exchanges {
  readonly #strangers: Strangers;
  readonly #idPrefix = randomBytes(6).toString("hex");
  #count = 0;

  constructor(readonly keyring: Keyring, readonly metrics: Metrics, readonly log: ServerLog) {
    this.#strangers = new Strangers(keyring);
  }

  /** Answers a route that needs a key. It awaits only where the route does, which lookups never do. */
  keyed(route: Route, arrival: Arrival): Response | Promise<Response> {
    const progress = this.#begin();
    const finish = (reply: Reply): Response => this.#finish(route.path, arrival, progress, reply);
    const key = presentedKey(arrival.request, route);
    if (key === undefined) return finish(missingKey(route));
    const fail = (error: unknown): Response => finish(this.#failure(error, progress, key));
    // A lookup's bytes are good only until the next lookup, so no await may come between it and its Response.
    const answer = (account: Account): Response | Promise<Response> => {
      let reply;
      try {
        reply = this.#run(route, arrival, progress, account);
      } catch (error) {
        return fail(error);
      }
      return reply instanceof Promise ? reply.then(finish, fail) : finish(reply);
    };
    const account = this.keyring.find(key, progress.now);
    if (account) return answer(account);
    return this.#strangers.reconsider(key, arrival.peer.ip, route)
      .then((outcome) => "reply" in outcome ? finish(outcome.reply) : answer(outcome.account), fail);
  }

  /** Sends an answer that needed no key. `label` stands for the route in logs and metrics. */
  keyless(label: string, arrival: Pick<Arrival, "request" | "peer">, reply: Reply): Response {
    return this.#finish(label, arrival, this.#begin(), reply);
  }

  #begin(): Progress {
    if (++this.#count % REQUESTS_A_COLLECTION === 0) collectYoungGarbage();
    return { startedAt: performance.now(), now: Date.now(), id: `${this.#idPrefix}-${this.#count}` };
  }

  #run(route: Route, { request, url, params }: Arrival, progress: Progress, account: Account): Reply | Promise<Reply> {
    const isSandbox = account === this.keyring.sandbox;
    const call = progress.call = { request, url, params, account, isSandbox, provenance: undefined };
    const refused = admit(route, call, progress.now);
    if (refused) return refused;
    progress.holdsCredit = route.costsCredit;
    return route.answer(call);
  }

  #failure(error: unknown, { id }: Progress, key: string | undefined): Reply {
    if (error instanceof Refused) return error.reply;
    // An error may quote what the client sent.
    const trace = error instanceof Error ? `${error.message}\n${error.stack}` : String(error);
    const cause = (key ? trace.replaceAll(key, "[key]") : trace).replace(/rdt_v1_\w+/g, "[key]");
    this.log.event("error", "A request failed", { request_id: id, cause });
    return refusal(500, "internal_error", `The appliance failed on this request. Its log has the cause under ${id}.`);
  }

  #finish(route: string, arrival: Pick<Arrival, "request" | "peer">, progress: Progress, reply: Reply): Response {
    const { status, headers, code } = reply;
    const { id, call, now } = progress;
    headers["X-Request-Id"] = id;
    if (call) {
      if (progress.holdsCredit) call.account.settleCredit(status < 300 || status === 404);
      describeCall(call, headers, now);
    }
    const ms = performance.now() - progress.startedAt;
    this.metrics.meter(route).record(status, ms);
    if (code) this.metrics.countRefusal(code);
    const method = METHODS.has(arrival.request.method) ? arrival.request.method : "OTHER";
    // A 404 is an everyday answer to a lookup, and is not worth the system call.
    const address = status >= 400 && status !== 404 ? arrival.peer.ip : undefined;
    this.log.request({ id, method, route, status, ms, keyId: call?.account.record.id, code, address }, now);
    return new Response(reply.body, { status, headers });
  }
}

function describeCall({ account, provenance }: Call, headers: Reply["headers"], now: number): void {
  if (account.record.credits !== "unlimited") headers["X-Credits-Remaining"] = String(account.creditsLeft);
  if (!provenance) return;
  headers["X-Snapshot-Id"] = provenance.id;
  headers["X-Snapshot-Built-At"] = provenance.builtAt;
  if (now >= provenance.staleAt) headers["X-Snapshot-Stale"] = "true";
}
