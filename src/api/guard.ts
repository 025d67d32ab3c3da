/** Who may call what: the checks that end in 401, 429 and 403. */
import { Buffer } from "node:buffer";
import { LRUCache } from "lru-cache";
import { type Account, Bucket, type Keyring } from "../access/mod.ts";
import { BURST_SECONDS } from "../model/mod.ts";
import { refusal, type Reply } from "./reply.ts";
import type { Call, Route } from "./route.ts";

const FAILURES_A_SECOND = 5;
const FAILURE_BURST = 100;
const ADDRESSES_TRACKED = 10_000;

/** The key in a request's `Authorization` header. */
export function presentedKey(request: Request, route: Route): string | undefined {
  const header = request.headers.get("authorization") ?? "";
  const [, scheme = "", credentials = ""] = /^(\S+)\s+(.+)$/.exec(header) ?? [];
  if (scheme.toLowerCase() === "bearer") return credentials;
  if (!route.takesBasic || scheme.toLowerCase() !== "basic") return undefined;
  const pair = Buffer.from(credentials, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1) || undefined;
}

function unauthorized(route: Route, code: string, message: string): Reply {
  const challenge = route.takesBasic ? `Basic realm="Redoubt"` : `Bearer realm="Redoubt"`;
  return refusal(401, code, message, { "WWW-Authenticate": challenge });
}

/** It guesses nothing, so it is never limited: a Basic client needs this challenge before it sends a valid key. */
export function missingKey(route: Route): Reply {
  const basic = route.takesBasic ? ", or as the password of HTTP Basic" : "";
  return unauthorized(route, "missing_key", `Send an API key in the header "Authorization: Bearer <key>"${basic}.`);
}

/** Deals with keys that are not in force. Valid keys never come here, so sharing an address costs them nothing. */
export class Strangers {
  readonly #failures = new LRUCache<string, Bucket>({
    max: ADDRESSES_TRACKED,
    memoMethod: () => new Bucket(FAILURES_A_SECOND, FAILURE_BURST),
  });

  constructor(readonly keyring: Keyring) {}

  /** The key's account after all, if it was made only a moment ago; else the refusal. */
  async reconsider(key: string, address: string, route: Route): Promise<{ account: Account } | { reply: Reply }> {
    const wait = this.#failures.memo(address).take(Date.now());
    if (wait > 0) {
      const message = "The API key is not valid, and too many invalid keys have come from this address. Check the key.";
      return { reply: refusal(429, "too_many_failed_keys", message, { "Retry-After": String(wait) }) };
    }
    await this.keyring.refresh();
    const account = this.keyring.find(key, Date.now());
    if (account) return { account };
    const message = `The API key is unknown, revoked or replaced. The operator makes one with "redoubt key create".`;
    return { reply: unauthorized(route, "invalid_key", message) };
  }
}

/** Why a known key may not make this call, if it may not. Otherwise a credit is reserved, where the route costs one. */
export function admit(route: Route, { account, isSandbox }: Call, now: number): Reply | undefined {
  const { id, plan, rate, monthly_cap } = account.record;
  const wait = account.admit(now);
  if (wait > 0) {
    const message = `This key may make ${rate} requests a second, in bursts of ${Number(rate) * BURST_SECONDS}. ` +
      `Try again in ${wait} s.`;
    return refusal(429, "rate_limited", message, { "Retry-After": String(wait) });
  }
  if (isSandbox && route.needs !== "any_key") {
    const message = `The sandbox key serves only demo CVE records. Please register a real key: "redoubt key create".`;
    return refusal(403, "sandbox_key", message);
  }
  if (route.needs === "ip_plan" && account.plan.feedPage === 0) {
    const message = `The IP routes need the Standard or Pro plan, and this key's plan is ${plan}. ` +
      `Change it with "redoubt key update ${id} --plan standard".`;
    return refusal(403, "plan_required", message);
  }
  const shortage = route.costsCredit ? account.reserveCredit(now) : undefined;
  if (!shortage) return undefined;
  const message = shortage === "no_credits"
    ? `This key has no credits left. Add some with "redoubt key update ${id} --credits N".`
    : `This key has spent its monthly cap of ${monthly_cap} credits. ` +
      `Raise it with "redoubt key update ${id} --monthly-cap N".`;
  return refusal(403, shortage, message);
}
