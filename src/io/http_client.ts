// Built on `node:http`, not `fetch`: each runtime's `fetch` takes proxies and CAs in a way of its own, or not at all.
import { Buffer } from "node:buffer";
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { isIP, type Socket } from "node:net";
import process from "node:process";
import { PassThrough } from "node:stream";
import tls from "node:tls";
import { connectionError, NetworkError } from "./network_error.ts";
import { basicAuth, type Environment, hostOf, portOf, proxyFor, webUrl } from "./proxy.ts";
import { readAtMost } from "./streams.ts";

/** How to reach servers, whatever is asked of them. */
export interface Connection {
  /** Certificates to trust besides the public and the system's ones, from `readCertificates`. */
  ca?: string[];
  /** The longest silence to put up with. 60 s unless given. */
  stallMs?: number;
  /** The environment that the proxy variables are read from. The process's own unless given. */
  environment?: Environment;
  /** Ends the request, which then throws the signal's reason. */
  signal?: AbortSignal;
}

export interface RequestOptions extends Connection {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

/** Read `body` to its end or call `discard`: until then the connection stays open. */
export interface HttpResponse {
  status: number;
  headers: http.IncomingHttpHeaders;
  /** The host and port that answered, for messages. */
  host: string;
  /** Throws a NetworkError if the server stalls or stops short. */
  body: AsyncIterable<Buffer>;
  discard(): void;
}

const DEFAULT_STALL_MS = 60_000;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Any other header may be a credential, so it does not follow a redirect to another origin. */
const PUBLIC_HEADER = /^(accept|range|if-range|if-none-match|if-modified-since|cache-control|user-agent)$/i;

/**
 * Sends one request and follows its redirects. Any status is an answer; no answer is a NetworkError.
 * A user and password in the URL are sent as Basic authentication.
 */
export async function request(url: URL, options: RequestOptions = {}): Promise<HttpResponse> {
  let headers = { ...basicAuth("authorization", url), ...options.headers };
  for (let redirects = 0;; redirects++) {
    const response = await exchange(url, { ...options, headers });
    if (!REDIRECTS.includes(response.status) || response.headers.location === undefined) return response;
    response.discard();
    const refusal = (what: string): NetworkError => new NetworkError("bad_redirect", `${url.host} redirects ${what}`);
    const next = webUrl(response.headers.location, url);
    if (!next) throw refusal("to something that is not an HTTP URL");
    if (redirects === MAX_REDIRECTS) throw refusal(`more than ${MAX_REDIRECTS} times`);
    if (url.protocol === "https:" && next.protocol === "http:") throw refusal("from HTTPS to plain HTTP");
    if (options.method === "POST" && (response.status < 307 || next.origin !== url.origin)) {
      throw refusal(`an upload to ${next.origin}; give the server's final address`);
    }
    if (next.origin !== url.origin) {
      headers = Object.fromEntries(Object.entries(headers).filter(([name]) => PUBLIC_HEADER.test(name)));
    }
    url = next;
  }
}

/** The whole body, refused past `maxBytes`. */
export function readBody(response: HttpResponse, maxBytes: number): Promise<Buffer> {
  return readAtMost(response.body, maxBytes, () => tooLarge(response, maxBytes));
}

export function tooLarge(response: HttpResponse, maxBytes: number): NetworkError {
  return new NetworkError("too_large", `${response.host} sends more than the limit of ${maxBytes} bytes`);
}

/** The certificates of a PEM file, for `Connection.ca`. */
export function readCertificates(file: string): string[] {
  try {
    const found = readFileSync(file, "utf8").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!found) throw new Error("it holds no certificate");
    return found.map((pem) => new X509Certificate(pem).toString());
  } catch (cause) {
    throw new Error(`Cannot use the CA file "${file}": ${(cause as Error).message}. Give a PEM file.`, { cause });
  }
}

/** One request on a connection of its own. */
async function exchange(url: URL, options: RequestOptions): Promise<HttpResponse> {
  const { signal, stallMs = DEFAULT_STALL_MS } = options;
  signal?.throwIfAborted();
  const proxy = proxyFor(url, options.environment ?? process.env);
  const peer = proxy ? `${url.host} (through the proxy ${proxy.host})` : url.host;
  const opened: { destroy(): void }[] = [];
  const discard = (): void => opened.forEach((each) => each.destroy());

  /** Only time spent waiting for the peer counts as a stall, not time that the reader takes. */
  async function waitFor<T>(step: Promise<T>, subject: string): Promise<T> {
    let interrupt = (): void => {};
    const interrupted = new Promise<never>((_, reject) => {
      const message = `${subject} sent nothing for ${stallMs / 1000} s`;
      interrupt = () => reject(new NetworkError("stalled", message, { transient: true }));
    });
    const timer = setTimeout(interrupt, signal?.aborted ? 0 : stallMs);
    signal?.addEventListener("abort", interrupt);
    try {
      return await Promise.race([step, interrupted]);
    } catch (error) {
      discard();
      throw signal?.aborted ? signal.reason : connectionError(error, subject);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
    }
  }

  async function* read(chunks: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
    try {
      for (let next; !(next = await waitFor(chunks.next(), peer)).done;) yield next.value;
    } finally {
      discard();
    }
  }

  const route = { proxy, ca: options.ca, opened };
  const tunnel = proxy && url.protocol === "https:"
    ? await waitFor(openTunnel(url, { ...route, proxy }), `the proxy ${proxy.host}`)
    : undefined;
  const message = await waitFor(send(url, options, { ...route, tunnel }), peer);
  const body = read(chunksOf(message));
  return { status: message.statusCode!, headers: message.headers, host: url.host, body, discard };
}

/** A stream that fails throws away what it holds. This hands that over first, so that a download can keep it. */
function chunksOf(message: http.IncomingMessage): AsyncIterator<Buffer> {
  const held = message.pipe(new PassThrough({ highWaterMark: 1 << 20 }));
  let failure: Error | undefined;
  message.on("error", (error) => {
    failure = error;
    message.unpipe(held);
    held.end();
  });
  return (async function* (): AsyncGenerator<Buffer> {
    yield* held;
    if (failure) throw failure;
  })();
}

interface Route {
  proxy?: URL;
  tunnel?: Socket;
  ca?: string[];
  /** Takes whatever must be closed when the exchange ends. */
  opened: { destroy(): void }[];
}

function openTunnel(url: URL, route: Route & { proxy: URL }): Promise<Socket> {
  const target = `${url.hostname}:${portOf(url)}`;
  const headers = { host: target, ...basicAuth("proxy-authorization", route.proxy) };
  return new Promise((resolve, reject) => {
    start(route.proxy, { method: "CONNECT", path: target, headers }, route)
      .on("error", reject)
      .on("connect", ({ statusCode = 0 }, socket) => {
        route.opened.push(socket.on("error", reject));
        if (statusCode >= 200 && statusCode < 300) return resolve(socket);
        const advice = statusCode === 407 ? "; put its user and password in HTTPS_PROXY" : "";
        const message = `the proxy ${route.proxy.host} answered ${statusCode} for ${target}${advice}`;
        reject(new NetworkError("proxy_refused", message, { transient: statusCode >= 500 }));
      })
      .end();
  });
}

function send(url: URL, options: RequestOptions, route: Route): Promise<http.IncomingMessage> {
  const forwarder = route.tunnel ? undefined : route.proxy;
  const headers = {
    "host": url.host,
    "user-agent": "redoubt",
    "accept": "*/*",
    "accept-encoding": "identity",
    ...options.headers,
    ...(forwarder && basicAuth("proxy-authorization", forwarder)),
    ...(options.body !== undefined && { "content-length": Buffer.byteLength(options.body) }),
  };
  const path = (forwarder ? url.origin : "") + url.pathname + url.search;
  return new Promise((resolve, reject) => {
    start(forwarder ?? url, { method: options.method, path, headers }, route)
      .on("error", reject)
      .on("response", resolve)
      .end(options.body);
  });
}

/** Starts a request to `server`, through the route's tunnel if it has one. */
function start(server: URL, options: http.RequestOptions, route: Route): http.ClientRequest {
  const address = { host: hostOf(server), port: portOf(server) };
  const isSecure = server.protocol === "https:";
  // The name to check is given outright, or the Host header's would be checked against an HTTPS proxy's certificate.
  const security = isSecure ? { ca: trusted(route.ca), servername: isIP(address.host) ? "" : address.host } : {};
  const transport = route.tunnel
    ? { createConnection: (): Socket => tls.connect({ socket: route.tunnel, host: address.host, ...security }) }
    : { agent: false };
  const outgoing = (isSecure ? https : http).request({ ...options, ...address, ...security, ...transport });
  route.opened.push(outgoing);
  return outgoing;
}

let wellKnown: string[] | undefined;

/** The runtime's roots, the system's where the runtime can list them, and the caller's. */
function trusted(extra: string[] = []): string[] {
  wellKnown ??= tls.getCACertificates
    ? [...new Set([...tls.getCACertificates("default"), ...tls.getCACertificates("system")])]
    : [...tls.rootCertificates];
  return [...wellKnown, ...extra];
}
