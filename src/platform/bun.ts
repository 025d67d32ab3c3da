/** The little of Bun's API that Redoubt calls. Bun's own type package clashes with Deno's globals. */

export interface BunServer {
  readonly port: number;
  readonly pendingRequests: number;
  requestIP(request: Request): { address: string } | null;
  /** Sets how long this request's connection may be idle; 0 is for ever. */
  timeout(request: Request, seconds: number): void;
  stop(closeActiveConnections?: boolean): Promise<void>;
}

interface BunServeOptions {
  hostname: string;
  port: number;
  reusePort: boolean;
  development: boolean;
  idleTimeout: number;
  maxRequestBodySize: number;
  tls?: { cert: string; key: string };
  fetch(request: Request, server: BunServer): Response | Promise<Response>;
  error(error: unknown): Response;
}

interface BunApi {
  gc(synchronous: boolean): void;
  serve(options: BunServeOptions): BunServer;
}

/** Bun's global, or undefined on another runtime. */
export const bun: BunApi | undefined = (globalThis as { Bun?: BunApi }).Bun;
