import process from "node:process";
import { bun, type BunServer } from "./bun.ts";
import type { Handler, Server, ServerOptions, TlsFiles } from "./server.ts";

/** Serves with `Bun.serve`. */
export function serveOnBun({ hostname, port, tls, idleTimeoutSeconds }: ServerOptions, handler: Handler): Server {
  const server = bun!.serve({
    hostname,
    port,
    tls,
    // Both are stated because their defaults come from the environment.
    reusePort: false,
    development: false,
    idleTimeout: idleTimeoutSeconds,
    // The handler counts the body as it reads, so that its refusal has the API's own form.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    fetch(request, server): Response | Promise<Response> {
      const response = handler(withWholeUrl(request), () => server.requestIP(request)?.address ?? "");
      if (request.method === "GET") return response;
      // Bun would cut a stalled upload without a word. The handler has its own limit, and answers 408.
      server.timeout(request, 0);
      return Promise.resolve(response).finally(() => server.timeout(request, idleTimeoutSeconds));
    },
    error: () => new Response(null, { status: 500 }),
  });
  return {
    port: server.port,
    inFlight: () => server.pendingRequests,
    drain: () => server.stop(),
    abort: () => void server.stop(true),
    setTls: tls && ((renewed) => swapCertificate(server, renewed)),
  };
}

/** Without a Host header, as in many load balancers' HTTP/1.0 health checks, Bun gives the bare path as the URL. */
function withWholeUrl(request: Request): Request {
  if (!request.url.startsWith("/")) return request;
  const { url, method, headers, body } = request;
  return new Request(`http://localhost${url}`, { method, headers, body });
}

/**
 * `server.reload` ignores `tls`, and handing the port to a second server drops the connections queued on the first.
 * Bun's `node:https` can swap the certificate of the server beneath it, so ours is lent to one. This leans on a detail
 * of the pinned Bun, which the renewal test checks.
 */
function swapCertificate(server: BunServer, tls: TlsFiles): void {
  // Loaded here, since importing it would slow the start of every command.
  const borrower = process.getBuiltinModule("node:https").createServer(tls);
  Object.assign(borrower, { [Symbol.for("::bunternal::")]: server }).setSecureContext(tls);
}
