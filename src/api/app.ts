import { Application, type Middleware as OakMiddleware, Router } from "@oakserver/oak";
import type { Keyring } from "../access/mod.ts";
import { consoleResponse } from "../console/mod.ts";
import type { Handler } from "../platform/mod.ts";
import { BodyReader } from "./body.ts";
import { cveRoutes } from "./cve_routes.ts";
import { readiness } from "./data.ts";
import { Guard } from "./guard.ts";
import { HeldAnswers } from "./held_answers.ts";
import { ipRoutes } from "./ip_routes.ts";
import type { ServerLog } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { type Context, type Middleware, oakHandler, type State } from "./oak.ts";
import { openApiRoute } from "./openapi.ts";
import { json, refusal, type Reply } from "./reply.ts";
import { respond, UNMATCHED } from "./respond.ts";
import { API_PREFIX, type Route } from "./route.ts";
import { scanRoutes } from "./scan_routes.ts";
import { siteRoutes, VERSION_ANSWER } from "./site/mod.ts";
import { statusRoutes, type Watched } from "./status_routes.ts";

export interface ApiOptions extends Watched {
  log: ServerLog;
  /** How long a request's body may take to arrive. */
  bodyTimeoutMs: number;
}

/** The whole HTTP interface: the API, health, metrics and the console's files. */
export function createHandler(options: ApiOptions): Handler {
  const { appliance } = options;
  const metrics = new Metrics();
  const bodies = new BodyReader(options.bodyTimeoutMs);
  const answers = new HeldAnswers();
  const routes = [
    ...cveRoutes(appliance),
    ...ipRoutes(appliance),
    ...scanRoutes(appliance, { bodies, answers }),
    ...siteRoutes({ ...options, bodies }),
    ...statusRoutes(options, metrics),
  ];
  const probes = {
    "/healthz": () => json(`{"status":"ok"}`),
    "/api/version": () => json(VERSION_ANSWER),
    "/readyz": () => readiness(appliance),
  };
  return serveRoutes(routes, { ...options, metrics, answers, probes });
}

interface ServeOptions {
  keyring: Keyring;
  metrics: Metrics;
  answers: HeldAnswers;
  log: ServerLog;
  /** What each path that needs no key answers to GET. */
  probes: Record<string, () => Reply>;
}

/** An Oak application for a table of routes and their OpenAPI document. The first route that matches answers. */
export function serveRoutes(routes: Route[], options: ServeOptions): Handler {
  const guard = new Guard(options.keyring);
  // A router tries every path that it has, so lookups, which must be fast, have one of their own.
  const [lookups, router] = [new Router<State>(), new Router<State>()];
  for (const route of [...routes, openApiRoute(routes)]) {
    const own = route.method === "GET" && route.costsCredit ? lookups : router;
    own.add(route.method, route.path, guard.middleware(route, answer(route, options.answers)));
  }
  for (const [path, probe] of Object.entries(options.probes)) {
    router.get(path, ({ state }) => Object.assign(state, { label: path, reply: probe() }));
  }
  const chain = [respond(options), lookups.routes(), router.routes(), consoleFiles, unmatched(guard)];
  const app = new Application<State>({ contextState: "empty", logErrors: false });
  return oakHandler(app.use(...chain as [OakMiddleware<State>]));
}

function answer(route: Route, answers: HeldAnswers): (context: Context) => Reply | Promise<Reply> {
  return ({ state }) => {
    const call = state.call!, reply = route.answer(call);
    return reply instanceof Promise ? reply.then((ready) => answers.hold(ready, call)) : answers.hold(reply, call);
  };
}

function isApi({ request }: Context): boolean {
  return `${request.url.pathname}/`.startsWith(`${API_PREFIX}/`);
}

const consoleFiles: Middleware = async (context, next) => {
  const { state, request: { method, url } } = context;
  const file = isApi(context) ? undefined : consoleResponse(url.pathname);
  if (!file) return next();
  if (method !== "GET" && method !== "HEAD") return state.reply = wrongMethod(["HEAD", "GET"]);
  const body = new Uint8Array(await file.arrayBuffer());
  state.label = "console";
  state.reply = { status: file.status, body, headers: Object.fromEntries(file.headers) };
};

/** Under the API's prefix, only a valid key learns which routes exist. */
function unmatched(guard: Guard): Middleware {
  const refuse = ({ matched }: Context): Reply => {
    const allowed = new Set(matched?.flatMap(({ methods }) => methods));
    if (allowed.size > 0) return wrongMethod([...allowed]);
    return refusal(404, "unknown_route", `There is no such route. ${API_PREFIX}/openapi.json lists them.`);
  };
  const withKey = guard.middleware({ path: UNMATCHED, needs: "any_key", costsCredit: false }, refuse);
  return (context, next) => isApi(context) ? withKey(context, next) : context.state.reply = refuse(context);
}

function wrongMethod(allowed: string[]): Reply {
  const Allow = allowed.join(", ");
  return refusal(405, "method_not_allowed", `This route takes only ${Allow}.`, { Allow });
}
