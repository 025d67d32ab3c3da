/** Who may call what: the middleware whose checks end in 401, 429 and 403, and which charges credits. */
import { Buffer } from "node:buffer";
import type { Account, Keyring } from "../access/mod.ts";
import { codeOf, messageOf } from "../base/mod.ts";
import { DAMAGED_DATA } from "../dataset/mod.ts";
import { BURST_SECONDS, hasRole } from "../model/mod.ts";
import { damagedData } from "./data.ts";
import { FailedSignInLimiter } from "./failed_sign_ins.ts";
import { type Context, type Middleware, sourceOf } from "./oak.ts";
import { refusal, Refused, type Reply } from "./reply.ts";
import type { Access, Call } from "./route.ts";

interface Guarded {
  route: Access;
  answer(context: Context): Reply | Promise<Reply>;
}

export class Guard {
  readonly #failures = new FailedSignInLimiter();

  constructor(readonly keyring: Keyring) {}

  /** Calls `answer` only if the request's key may call `route`. The call is then in the request's state. */
  middleware(route: Access, answer: Guarded["answer"]): Middleware {
    const guarded = { route, answer };
    // Nothing is awaited for a known key and a ready answer, since each promise costs a lookup some of its rate.
    return (context) => {
      const { state } = context;
      state.label = route.path;
      const key = state.key = presentedKey(sourceOf(context), route);
      if (key === undefined) return state.reply = missingKey(route);
      const account = this.keyring.find(key, state.now);
      if (account) return this.#call(context, account, guarded);
      return this.#lookAgain(key, context, route)
        .then((found) => "status" in found ? void (state.reply = found) : this.#call(context, found, guarded));
    };
  }

  #call(context: Context, account: Account, { route, answer }: Guarded): void | Promise<void> {
    const { state, params, request: { url } } = context;
    const isSandbox = account === this.keyring.sandbox;
    state.call = { request: sourceOf(context), url, params, account, isSandbox, provenance: undefined };
    state.reply = admit(route, state.call, state.now);
    if (state.reply) return;
    const settle = (reply: Reply | undefined): void => {
      state.reply = reply;
      const status = reply?.status ?? 500;
      if (route.costsCredit) account.settleCredit(status < 300 || status === 404);
    };
    const fail = (error: unknown): void => {
      // A refusal's status decides whether a credit is spent.
      if (error instanceof Refused) return settle(error.reply);
      if (codeOf(error) === DAMAGED_DATA) return settle(damagedData(messageOf(error)));
      settle(undefined);
      throw error;
    };
    let reply: Reply | Promise<Reply>;
    try {
      reply = answer(context);
    } catch (error) {
      return fail(error);
    }
    return reply instanceof Promise ? reply.then(settle, fail) : settle(reply);
  }

  /** For a key that is not in memory: its account if it was made only a moment ago, else the refusal. */
  async #lookAgain(key: string, { request }: Context, route: Access): Promise<Account | Reply> {
    const wait = this.#failures.count(request.ip, Date.now());
    if (wait > 0) {
      const message = "The API key is not valid, and too many invalid keys have come from this address. Check the key.";
      return refusal(429, "too_many_failed_keys", message, { "Retry-After": String(wait) });
    }
    await this.keyring.refresh();
    const message = `The API key is unknown, revoked or replaced. The operator makes one with "redoubt key create".`;
    return this.keyring.find(key, Date.now()) ?? unauthorized(route, "invalid_key", message);
  }
}

/** The key in a request's headers. */
function presentedKey(request: Request, route: Access): string | undefined {
  const apiKey = route.takesApiKeyHeader && request.headers.get("x-api-key");
  if (apiKey) return apiKey;
  const header = request.headers.get("authorization") ?? "";
  if (header.startsWith("Bearer ")) return header.slice(7).trim();
  const gap = Math.max(0, header.search(/\s/));
  const [scheme, credentials] = [header.slice(0, gap), header.slice(gap).trim()];
  if (scheme.toLowerCase() === "bearer") return credentials;
  if (!route.takesBasic || scheme.toLowerCase() !== "basic") return undefined;
  const pair = Buffer.from(credentials, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1) || undefined;
}

function unauthorized(route: Access, code: string, message: string): Reply {
  const challenge = route.takesBasic ? `Basic realm="Redoubt"` : `Bearer realm="Redoubt"`;
  return refusal(401, code, message, { "WWW-Authenticate": challenge });
}

/** Not counted as a failed sign-in: a Basic client needs this challenge before it sends a valid key. */
function missingKey(route: Access): Reply {
  const basic = route.takesBasic ? ", or as the password of HTTP Basic" : "";
  return unauthorized(route, "missing_key", `Send an API key in the header "Authorization: Bearer <key>"${basic}.`);
}

/** Why a known key may not make this call, if it may not. Otherwise a credit is reserved, where the route costs one. */
function admit(route: Access, { account, isSandbox }: Call, now: number): Reply | undefined {
  const { id, plan, role, rate, monthly_cap } = account.record;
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
  if (route.role && !hasRole(role, route.role) && !hasRole(role, route.orRole ?? route.role)) {
    const message =
      `This route needs the role ${route.role}, and this key has ${role ? `the role ${role}` : "none"}. ` +
      `Give it one with "redoubt key update ${id} --role ${route.role}".`;
    return refusal(403, "role_required", message);
  }
  const shortage = route.costsCredit ? account.reserveCredit(now) : undefined;
  if (!shortage) return undefined;
  const message = shortage === "no_credits"
    ? `This key has no credits left. Add some with "redoubt key update ${id} --credits N".`
    : `This key has spent its monthly cap of ${monthly_cap} credits. ` +
      `Raise it with "redoubt key update ${id} --monthly-cap N".`;
  return refusal(403, shortage, message);
}
