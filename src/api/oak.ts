/**
 * Oak, typed as it runs. Its npm build declares undici's `Request` and `Response`, but is bundled with the runtime's own
 * (see `oak_globals.ts`).
 */
import type { Application, RouterContext } from "@oakserver/oak";
import type { Reply } from "./reply.ts";
import type { Call } from "./route.ts";

/** What the middleware knows of one request. */
export interface State {
  /** When the request arrived. */
  now: number;
  /** Stands for the route in logs and metrics. */
  label: string;
  /** The key that was sent, valid or not. */
  key?: string;
  /** Set once the key is known to be valid. */
  call?: Call;
  reply?: Reply;
}

export type Context = RouterContext<string, Record<string, string>, State>;
export type Middleware = (context: Context, next: () => Promise<unknown>) => unknown;

/** A client's address as Oak takes it. It is looked up only if it is read, since that costs a system call. */
class Peer {
  readonly transport = "tcp";
  readonly port = 0;

  constructor(readonly lookUp: () => string) {}

  get hostname(): string {
    return this.lookUp();
  }
}

/** `app.handle`. No middleware may set `context.respond` to false. */
export function oakHandler(
  app: Pick<Application, "handle">,
): (request: Request, remoteAddress?: () => string) => Promise<Response> {
  const handle = app.handle as unknown as (request: Request, peer?: Peer) => Promise<Response>;
  return (request, remoteAddress) => handle(request, remoteAddress && new Peer(remoteAddress));
}

export function sourceOf(context: Context): Request {
  return context.request.source as unknown as Request;
}

export function respondWith(context: Context, response: Response): void {
  context.response.with(response as unknown as Parameters<Context["response"]["with"]>[0]);
}
