/**
 * Oak, typed as it runs. Its npm build declares undici's `Request` and `Response`, but is bundled with the runtime's own
 * (see `oak_globals.ts`).
 */
import type { Application, Context } from "@oakserver/oak";

/** A client's address as Oak takes it, looked up only if it is read. */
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
