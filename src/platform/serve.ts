/** One HTTP listener over each runtime's own server. */
import { createPrivateKey, X509Certificate } from "node:crypto";
import { bun } from "./bun.ts";
import type { Handler, Server, ServerOptions, TlsFiles } from "./server.ts";
import { serveOnBun } from "./server_bun.ts";
import { serveOnDeno } from "./server_deno.ts";

export type { Handler, TlsFiles };

export type ListenOptions = Omit<ServerOptions, "idleTimeoutSeconds"> & { idleTimeoutSeconds?: number };

export interface Listener {
  readonly port: number;
  /** Stops accepting, and resolves once requests in flight are answered or `graceMs` has passed. */
  close(graceMs: number): Promise<void>;
  /** Gives new connections this certificate. Throws, keeping the old one, if the pair is unusable. */
  reloadTls(tls: TlsFiles): Promise<void>;
}

const DEFAULT_IDLE_SECONDS = 30;

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: "the port is in use. Stop what holds it, or choose another with --listen.",
  EADDRNOTAVAIL: "this machine has no such address. Choose one of its own with --listen.",
  EACCES: "this user may not take the port. Choose one above 1023 with --listen, or grant CAP_NET_BIND_SERVICE.",
};

let listening: Server | undefined;

/** How many requests this process is working on, or still holds the answers of. */
export function requestsInFlight(): number {
  return listening?.inFlight() ?? 0;
}

/** Starts serving. Fails with a one-line cause if the address can't be had or the certificate is unusable. */
export async function listen(options: ListenOptions, handler: Handler): Promise<Listener> {
  if (options.tls) requireMatchingPair(options.tls);
  const idleTimeoutSeconds = options.idleTimeoutSeconds ?? DEFAULT_IDLE_SECONDS;
  const server = listening = await start({ ...options, idleTimeoutSeconds }, handler);
  return {
    port: server.port,
    close: (graceMs) => stop(server, graceMs),
    // deno-lint-ignore require-await -- a refusal must arrive as a rejection
    async reloadTls(tls) {
      if (!server.setTls) throw new Error("Cannot renew the certificate: this server was started without TLS.");
      requireMatchingPair(tls);
      server.setTls(tls);
    },
  };
}

async function start(options: ServerOptions, handler: Handler): Promise<Server> {
  try {
    return await (bun ? serveOnBun : serveOnDeno)(options, handler);
  } catch (cause) {
    const { code = "", message } = cause as Error & { code?: string };
    const host = options.hostname.includes(":") ? `[${options.hostname}]` : options.hostname;
    throw new Error(`Cannot listen on ${host}:${options.port}: ${LISTEN_FAILURES[code] ?? message}`, { cause });
  }
}

async function stop(server: Server, graceMs: number): Promise<void> {
  let timer;
  await Promise.race([server.drain(), new Promise((resolve) => timer = setTimeout(resolve, graceMs))]);
  clearTimeout(timer);
  server.abort();
}

function requireMatchingPair({ cert, key }: TlsFiles): void {
  let matches: boolean;
  try {
    matches = new X509Certificate(cert).checkPrivateKey(createPrivateKey(key));
  } catch (cause) {
    throw new Error("Cannot read the TLS certificate or its key. Give both as PEM, with no passphrase.", { cause });
  }
  if (!matches) throw new Error("Cannot use the TLS certificate: the key is not its own. Give the matching key file.");
}
