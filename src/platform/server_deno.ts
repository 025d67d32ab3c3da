import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import process from "node:process";
import type { Handler, Server, ServerOptions, TlsFiles } from "./server.ts";

/** Serves with `Deno.serve`, or for TLS with `node:https`, the one server on Deno that can change its certificate. */
export function serveOnDeno(options: ServerOptions, handler: Handler): Server | Promise<Server> {
  return options.tls ? serveTls(options, options.tls, handler) : servePlain(options, handler);
}

function servePlain({ hostname, port }: ServerOptions, handler: Handler): Server {
  // Deno's `shutdown` waits for answers but breaks off the bodies still arriving, so those requests finish first.
  const uploads = new Set<Promise<Response>>();
  let [draining, inFlight] = [false, 0];
  const ended = (): void => void inFlight--;
  const server = Deno.serve(
    { hostname, port, automaticCompression: false, onListen() {}, onError: () => new Response(null, { status: 500 }) },
    (request, info) => {
      if (draining) return new Response(null, { status: 503, headers: { connection: "close" } });
      inFlight++;
      info.completed.then(ended, ended);
      const response = handler(request, () => info.remoteAddr.hostname);
      if (request.method === "GET") return response;
      const upload = Promise.resolve(response);
      uploads.add(upload);
      return upload.finally(() => uploads.delete(upload));
    },
  );
  return {
    port: server.addr.port,
    inFlight: () => inFlight,
    async drain() {
      draining = true;
      await Promise.allSettled(uploads);
      await server.shutdown();
    },
    abort: () => server.unref(),
  };
}

async function serveTls(options: ServerOptions, tls: TlsFiles, handler: Handler): Promise<Server> {
  const idleMs = options.idleTimeoutSeconds * 1000;
  const limits = { handshakeTimeout: idleMs, headersTimeout: idleMs, keepAliveTimeout: idleMs, requestTimeout: 0 };
  // Loaded here, since importing it would slow the start of every command.
  const server = process.getBuiltinModule("node:https").createServer(
    { ...tls, ...limits, connectionsCheckingInterval: 1000 },
    (incoming, outgoing) => answer(incoming, outgoing, handler).catch(() => outgoing.destroy()),
  );
  let inFlight = 0;
  server.on("request", (_, outgoing) => {
    inFlight++;
    outgoing.once("close", () => inFlight--);
  });
  await once(server.listen(options.port, options.hostname), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    inFlight: () => inFlight,
    drain: () => new Promise((resolve) => server.close(() => resolve())),
    abort: () => server.closeAllConnections(),
    setTls: (renewed) => server.setSecureContext(renewed),
  };
}

async function answer(incoming: IncomingMessage, outgoing: ServerResponse, handler: Handler): Promise<void> {
  const response = await handler(toRequest(incoming), () => incoming.socket.remoteAddress ?? "");
  // The rest of a refused body would be taken for the next request.
  if (!incoming.complete) outgoing.setHeader("connection", "close");
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  if (!response.body) return void outgoing.end();
  await process.getBuiltinModule("node:stream/promises").pipeline(response.body, outgoing);
}

function toRequest(incoming: IncomingMessage): Request {
  const { method, url, headers } = incoming;
  const hasBody = method !== "GET" && method !== "HEAD";
  return new Request(`https://${headers.host ?? "localhost"}${url}`, {
    method,
    headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    body: hasBody ? ReadableStream.from<Uint8Array>(incoming.iterator({ destroyOnReturn: false })) : null,
  });
}
