/** What `serve.ts` asks of each runtime's HTTP server. */

/** A certificate chain and its private key, both as PEM text. */
export interface TlsFiles {
  cert: string;
  key: string;
}

export interface ServerOptions {
  hostname: string;
  /** 0 picks a free port. */
  port: number;
  tls?: TlsFiles;
  /**
   * How long a client may stall or dribble, at most 255. Deno's server for plain HTTP has no way to enforce it. The time
   * that a request's body takes is the handler's to limit.
   */
  idleTimeoutSeconds: number;
}

/** Answers one request. `remoteAddress` is looked up on demand, so call it before the answer is returned. */
export type Handler = (request: Request, remoteAddress: () => string) => Response | Promise<Response>;

export interface Server {
  port: number;
  /** How many requests have arrived whose answers the kernel has not yet taken in full. */
  inFlight(): number;
  /** Stops accepting, and resolves once every request in flight is answered. */
  drain(): Promise<void>;
  /** Gives up on the connections that remain. */
  abort(): void;
  /** Changes the certificate on the same listening socket. Absent where the server can't speak TLS. */
  setTls?(tls: TlsFiles): void;
}
