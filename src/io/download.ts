import { createHash } from "node:crypto";
import { open, readFile, rm, stat, writeFile } from "node:fs/promises";
import { type Connection, type HttpResponse, request, tooLarge } from "./http_client.ts";
import { NetworkError } from "./network_error.ts";
import { type RetryOptions, statusError, withRetries } from "./retry.ts";

/** The `ETag` and `Last-Modified` of one version of a file, as its server sent them. */
export interface Validators {
  etag?: string;
  lastModified?: string;
}

export interface DownloadOptions extends Connection, RetryOptions {
  maxBytes: number;
  headers?: Record<string, string>;
  /** The version that the caller holds. If the server's is the same, nothing is downloaded. */
  held?: Validators;
  /**
   * Writes the file from the body, of at most `limit` bytes, for a download that must not reach the disk as it is. Such
   * a download is never continued.
   */
  store?(body: AsyncIterable<Uint8Array>, limit: number): Promise<void>;
  /** Told the bytes received so far, and the file's size if the server gives it. */
  onProgress?(bytes: number, total: number | undefined): void;
}

export type Download = { kind: "unchanged" } | { kind: "downloaded"; bytes: number; validators: Validators };

/** A failed try that got this much further than any before it does not use up a retry. */
const PROGRESS_BYTES = 64 * 1024;

/**
 * Downloads `url` into `file`, which is whole only once this returns: give a temporary name. What an earlier try or an
 * earlier process left there is continued, if the server still has the same version of it.
 */
export function download(url: URL, file: string, options: DownloadOptions): Promise<Download> {
  let furthest = 0;
  return withRetries(async (progressed) => {
    try {
      return await attempt(url, file, options);
    } catch (error) {
      const isResumable = options.signal?.aborted || (error instanceof NetworkError && error.transient);
      if (!isResumable || options.store) await discardDownload(file);
      const reached = (await readPartial(url, file))?.bytes ?? 0;
      if (reached >= furthest + PROGRESS_BYTES) progressed();
      furthest = Math.max(furthest, reached);
      throw error;
    }
  }, options);
}

/** Removes a download, whole or partial. */
export async function discardDownload(file: string): Promise<void> {
  await rm(resumeFile(file), { force: true });
  await rm(file, { force: true });
}

interface PartialFile {
  bytes: number;
  /** The value for If-Range. */
  version: string;
}

async function attempt(url: URL, file: string, options: DownloadOptions): Promise<Download> {
  const partial = await readPartial(url, file);
  const conditions = conditionsOf(options.held ?? {});
  const range = partial && { "range": `bytes=${partial.bytes}-`, "if-range": partial.version };
  const response = await request(url, { ...options, headers: { ...options.headers, ...conditions, ...range } });
  try {
    const { status, headers } = response;
    if (status === 304 && Object.keys(conditions).length > 0) {
      await discardDownload(file);
      return { kind: "unchanged" };
    }
    const total = partial && status === 206 ? continuedSize(response, partial) : undefined;
    if (partial && total !== undefined) {
      return await receive(response, file, { ...options, from: partial.bytes, total });
    }
    if (partial && (status === 206 || status === 416)) {
      response.discard();
      await discardDownload(file);
      return await attempt(url, file, options);
    }
    if (status !== 200) throw statusError(response);
    await discardDownload(file);
    const version = versionOf(response);
    if (version && !options.store) await writeFile(resumeFile(file), `${fingerprint(url)}\n${version}\n`);
    const length = headers["content-length"];
    return await receive(response, file, { ...options, from: 0, total: length ? Number(length) : undefined });
  } finally {
    response.discard();
  }
}

async function receive(
  response: HttpResponse,
  file: string,
  { from, total, maxBytes, onProgress, store }: DownloadOptions & { from: number; total?: number },
): Promise<Download> {
  if ((total ?? 0) > maxBytes) throw tooLarge(response, maxBytes);
  let bytes = from;
  async function* body(): AsyncGenerator<Uint8Array> {
    for await (const chunk of response.body) {
      bytes += chunk.length;
      if (bytes > (total ?? maxBytes)) throw tooLarge(response, total ?? maxBytes);
      yield chunk;
      onProgress?.(bytes, total);
    }
    if (bytes < (total ?? 0)) {
      throw new NetworkError("cut_short", `${response.host} sent only ${bytes} of ${total} bytes`, { transient: true });
    }
  }
  await (store ? store(body(), total ?? maxBytes) : append(file, body()));
  await rm(resumeFile(file), { force: true });
  const { etag, "last-modified": lastModified } = response.headers;
  return { kind: "downloaded", bytes, validators: { etag, lastModified } };
}

async function append(file: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const handle = await open(file, "a");
  try {
    for await (const chunk of chunks) await handle.appendFile(chunk);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

function conditionsOf({ etag, lastModified }: Validators): Record<string, string> {
  if (etag) return { "if-none-match": etag };
  return lastModified ? { "if-modified-since": lastModified } : {};
}

/** A weak ETag does not promise the same bytes, so it cannot join two halves. */
function versionOf({ headers }: HttpResponse): string | undefined {
  return headers.etag && !headers.etag.startsWith("W/") ? headers.etag : headers["last-modified"];
}

/** The file's size, if a 206 carries on where `partial` ends. Some servers obey Range and overlook If-Range. */
function continuedSize(response: HttpResponse, partial: PartialFile): number | undefined {
  const [, start, total] = /^bytes (\d+)-\d+\/(\d+)$/.exec(response.headers["content-range"] ?? "") ?? [];
  return Number(start) === partial.bytes && versionOf(response) === partial.version ? Number(total) : undefined;
}

async function readPartial(url: URL, file: string): Promise<PartialFile | undefined> {
  const note = await readFile(resumeFile(file), "utf8").catch(() => "");
  const [, owner, version] = /^(\w+)\n([ -~]+)\n$/.exec(note) ?? [];
  const bytes = await stat(file).then(({ size }) => size, () => 0);
  return owner === fingerprint(url) && version && bytes > 0 ? { bytes, version } : undefined;
}

/** Beside a partial file: which URL and version it is the start of. One that can't be read costs only a fresh start. */
function resumeFile(file: string): string {
  return `${file}.resume`;
}

/** Stands for the URL on disk, since the URL itself may hold a key. */
function fingerprint(url: URL): string {
  return createHash("sha256").update(url.origin + url.pathname + url.search).digest("hex");
}
