/** The one way to the appliance. Every failure is an {@link ApiError} that can be shown as it is. */

const READ_TIMEOUT_MS = 15_000;
const WORK_TIMEOUT_MS = 600_000;

export class ApiError extends Error {
  constructor(readonly status: number, readonly code: string, message: string) {
    super(message);
  }
}

export interface RequestOptions {
  method?: "POST" | "PUT" | "DELETE";
  body?: Blob | string;
  /** A file is read or written, which may take minutes. */
  isSlow?: boolean;
}

export interface Answer {
  content: Blob;
  headers: Headers;
}

export type Query = Record<string, string | number | boolean | string[] | null | undefined>;

/** A path with its query. Empty values are left out, and a list repeats its name. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, `${one ?? ""}`]));
  const text = `${new URLSearchParams(pairs.filter(([, value]) => value !== ""))}`;
  return text ? `${path}?${text}` : path;
}

export async function request(key: string, path: string, options: RequestOptions = {}): Promise<Answer> {
  const { method, body, isSlow } = options;
  const timeoutMs = isSlow ? WORK_TIMEOUT_MS : READ_TIMEOUT_MS;
  const signal = AbortSignal.timeout(timeoutMs);
  const type = typeof body === "string" ? "application/json" : "application/octet-stream";
  const headers = { Authorization: `Bearer ${key}`, ...body && { "Content-Type": type } };
  let response: Response, content: Blob;
  try {
    // A relative address, so that the console also works behind a proxy's path prefix.
    response = await fetch(`api/v1${path}`, { method, headers, body, signal, cache: "no-store" });
    content = await response.blob();
  } catch {
    const waited = signal.aborted ? ` within ${timeoutMs / 1000} seconds` : "";
    const doubt = method ? " It may still have acted on the request." : "";
    throw new ApiError(0, "unreachable", `The appliance did not answer${waited}. Check that it is running.${doubt}`);
  }
  if (response.ok) return { content, headers: response.headers };
  const refusal = await jsonOf<{ code?: string; message?: string } | null>({ content }).catch(() => undefined);
  const message = refusal?.message ?? `The answer was HTTP ${response.status}, and gave no reason.`;
  throw new ApiError(response.status, refusal?.code ?? "unreadable", message);
}

export async function jsonOf<T>({ content }: Pick<Answer, "content">): Promise<T> {
  try {
    return JSON.parse(await content.text());
  } catch {
    throw new ApiError(0, "unreadable", "The answer could not be read. A proxy may have replaced it.");
  }
}

/** Hands a file to the browser's downloads. */
export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
