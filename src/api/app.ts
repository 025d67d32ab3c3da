import { Application, type Context } from "@oakserver/oak";
import { consoleResponse } from "../console/mod.ts";
import type { Handler } from "../platform/mod.ts";
import { cveRoutes } from "./cve_routes.ts";
import { noSnapshot } from "./data.ts";
import { type Arrival, Exchanges } from "./exchange.ts";
import { ipRoutes } from "./ip_routes.ts";
import type { ServerLog } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { oakHandler, respondWith, sourceOf } from "./oak.ts";
import { openApiRoute } from "./openapi.ts";
import { json, refusal, type Reply } from "./reply.ts";
import { API_PREFIX, type Route } from "./route.ts";
import { Routes } from "./router.ts";
import { scanRoutes } from "./scan_routes.ts";
import { statusRoutes, type Watched } from "./status_routes.ts";

const MAX_URL_LENGTH = 4096;

/** The label of every request that matches no route. */
const UNMATCHED = "unmatched";

export interface ApiOptions extends Watched {
  log: ServerLog;
  /** How long a request's body may take to arrive. */
  bodyTimeoutMs: number;
}

/** The whole HTTP interface: the API, health, metrics and the console's files. */
export function createHandler(options: ApiOptions): Handler {
  const { appliance, keyring, log } = options;
  const metrics = new Metrics();
  const exchanges = new Exchanges(keyring, metrics, log);
  const routes = [
    ...cveRoutes(appliance),
    ...ipRoutes(appliance),
    ...scanRoutes(appliance, options),
    ...statusRoutes(options, metrics),
  ];
  const probes: Record<string, () => Reply> = {
    "/healthz": () => json(`{"status":"ok"}`),
    "/readyz": () => appliance.current() ? json(`{"status":"ready"}`) : noSnapshot().reply,
  };

  const router = new Routes<(arrival: Arrival) => Response | Promise<Response>>();
  for (const route of [...routes, openApiRoute(routes)]) {
    router.add(route.method, route.path, (arrival) => exchanges.keyed(route, arrival));
  }
  for (const [path, probe] of Object.entries(probes)) {
    router.add("GET", path, (arrival) => exchanges.keyless(path, arrival, probe()));
  }

  const app = new Application({ contextState: "empty", logErrors: false });
  app.use((context) => {
    const request = sourceOf(context), peer = context.request;
    const url = readUrl(context);
    if (!(url instanceof URL)) return send(context, exchanges.keyless(UNMATCHED, { request, peer }, url));
    const found = router.find(request.method, url.pathname);
    const arrival = { request, url, params: found?.params ?? {}, peer };
    return send(
      context,
      found ? found.target(arrival) : answerUnmatched(arrival, router.methodsOf(url.pathname), exchanges),
    );
  });
  return oakHandler(app);
}

function readUrl(context: Context): URL | Reply {
  if (sourceOf(context).url.length > MAX_URL_LENGTH) {
    return refusal(414, "url_too_long", `The URL is over ${MAX_URL_LENGTH} characters. Shorten it.`);
  }
  try {
    return context.request.url;
  } catch {
    return refusal(400, "invalid_url", "The request's target and Host header do not make a URL.");
  }
}

async function answerUnmatched(arrival: Arrival, allowed: string[], exchanges: Exchanges): Promise<Response> {
  const { request: { method }, url: { pathname } } = arrival;
  const isApi = `${pathname}/`.startsWith(`${API_PREFIX}/`);
  const file = isApi ? undefined : consoleResponse(pathname);
  if (file && (method === "GET" || method === "HEAD")) {
    const { status, headers } = file;
    const body = new Uint8Array(await file.arrayBuffer());
    return exchanges.keyless("console", arrival, { status, body, headers: Object.fromEntries(headers) });
  }
  const Allow = file ? "HEAD, GET" : allowed.join(", ");
  const reply = Allow === ""
    ? refusal(404, "unknown_route", `There is no such route. ${API_PREFIX}/openapi.json lists them.`)
    : refusal(405, "method_not_allowed", `This route takes only ${Allow}.`, { Allow });
  if (!isApi) return exchanges.keyless(UNMATCHED, arrival, reply);
  const route: Route = { method: "GET", path: UNMATCHED, needs: "any_key", costsCredit: false, answer: () => reply };
  return exchanges.keyed(route, arrival);
}

function send(context: Context, response: Response | Promise<Response>): void | Promise<void> {
  if (response instanceof Promise) return response.then((ready) => send(context, ready));
  respondWith(context, response);
}
