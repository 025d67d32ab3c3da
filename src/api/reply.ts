/** An answer, before the headers that every answer gets. */
export interface Reply {
  status: number;
  /** A single array of bytes is given away, and may be freed once it is sent. Parts and blobs may be shared. */
  body: Uint8Array<ArrayBuffer> | Uint8Array[] | Blob | ReadableStream<Uint8Array> | string | null;
  /** The caller may add to these. */
  headers: Record<string, string>;
  /** A refusal's code, for the log. */
  code?: string;
}

export function json(body: Reply["body"], status: 200 | 201 = 200): Reply {
  return { status, body, headers: { "Content-Type": "application/json" } };
}

/** A page from the API is a document to read: it may style itself, and may neither run nor load anything. */
const PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; " +
  "form-action 'none'; frame-ancestors 'none'";

export function text(body: Reply["body"], type: "text/plain" | "text/csv" | "text/html"): Reply {
  const headers: Reply["headers"] = { "Content-Type": `${type}; charset=utf-8`, "X-Content-Type-Options": "nosniff" };
  if (type === "text/html") headers["Content-Security-Policy"] = PAGE_POLICY;
  return { status: 200, body, headers };
}

export function noContent(): Reply {
  return { status: 204, body: null, headers: {} };
}

export function refusal(status: number, code: string, message: string, headers?: Record<string, string>): Reply {
  const body = JSON.stringify({ message, detail: message, code });
  return { status, body, code, headers: { "Content-Type": "application/json", ...headers } };
}

/** A refusal from deep inside a route. A route's own common refusals are returned, which costs no stack trace. */
export class Refused extends Error {
  readonly reply: Reply;

  constructor(...args: Parameters<typeof refusal>) {
    super(args[2]);
    this.reply = refusal(...args);
  }
}

/** 304 if the client holds `etag` already, else what `make` gives. */
export function unlessHeld(request: Request, etag: string, make: () => Reply): Reply {
  // A proxy that compresses an answer marks its tag as weak.
  const held = request.headers.get("if-none-match")?.split(",").map((tag) => tag.trim().replace(/^W\//, ""));
  const reply: Reply = held?.includes(etag) || held?.includes("*") ? { status: 304, body: null, headers: {} } : make();
  reply.headers.ETag = etag;
  return reply;
}
