import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import process from "node:process";
import { isFullDisk, messageOf, RedoubtError } from "../../base/mod.ts";
import { CHUNK_SIZE, type Connection, download, hashFile, NetworkError, syncPath, webUrl } from "../../io/mod.ts";
import type { Origin } from "../../model/mod.ts";
import type { SourceFormat } from "../format.ts";
import type { CatalogueSource } from "./catalogue.ts";
import { followPointer } from "./pointer.ts";
import { repack, type RepackOptions } from "./repack.ts";
import { vet } from "./vet.ts";

/** Downloads wait here until they have been vetted. The build passes over names that start with a dot. */
export const PARTIAL_DIR = ".partial";

const DEFAULT_MAX_SIZE_MB = 4096;

export interface FetchOptions extends Connection {
  /** The folder to fill. */
  out: string;
  /** The build's formats, by which downloads are vetted. */
  formats: SourceFormat[];
  retries: number;
  backoffMs: number;
  onProgress(step: string, done: number, total: number): void;
  onWarning(message: string): void;
}

interface WantedFile {
  source: CatalogueSource;
  /** From the folder, with `/`. */
  path: string;
  /** The publisher's URL, then those of its mirrors. */
  urls: string[];
  isPointer?: boolean;
  keep?: string[];
  yamlKeys?: string[];
  /** The record of the copy that the folder holds. */
  held?: Origin;
}

interface FetchedFile {
  origin: Origin;
  bytes: number;
  isNew: boolean;
}

/** Brings one file up to date, and returns its new record. On any failure the old copy stays as it is. */
export async function fetchFile(wanted: WantedFile, options: FetchOptions): Promise<FetchedFile> {
  const { source, path, urls, keep, yamlKeys } = wanted;
  const definition = createHash("sha256").update(JSON.stringify([urls[0], keep, ...yamlKeys ?? []])).digest("hex");
  const isIntact = wanted.held?.definition === definition &&
    wanted.held.sha256 === await hashFile(join(options.out, path));
  const terms = { source: source.id, licence: source.licence, credit: source.credit, threat_type: source.threat_type };
  const known = { ...isIntact && wanted.held, ...terms, definition };
  if (isIntact && isTooSoon(wanted.held!, source)) {
    return { origin: { ...wanted.held!, ...terms }, bytes: 0, isNew: false };
  }

  const failures: unknown[] = [];
  for (const mirror of urls.keys()) {
    try {
      const fetched = await fetchFrom(wanted, { ...known, fetched_at: new Date().toISOString() }, {
        ...options,
        mirror,
      });
      if (mirror > 0) options.onWarning(`${path}: ${messageOf(failures[0])}. It was fetched from a mirror.`);
      return fetched;
    } catch (error) {
      if (options.signal?.aborted || isFullDisk(error)) throw error;
      failures.push(error);
    }
  }
  const [failure, ...ofMirrors] = failures as Error[];
  for (const error of ofMirrors) failure!.message += `; mirror: ${messageOf(error)}`;
  throw failure;
}

/** `known` is the record of the copy in place. `mirror` is the URL's place in the list, with 0 for the publisher's. */
async function fetchFrom(
  wanted: WantedFile,
  known: Origin,
  { mirror, ...options }: FetchOptions & { mirror: number },
): Promise<FetchedFile> {
  const { source, path, keep, yamlKeys } = wanted;
  const partial = join(options.out, PARTIAL_DIR, path);
  await mkdir(dirname(partial), { recursive: true });
  options.onProgress(path, 0, 0);
  // Headers may hold the publisher's key, and one server's validators mean nothing to another.
  const headers = mirror === 0 ? resolveHeaders(source.headers ?? {}) : {};
  const url = resolveUrl(wanted.urls[mirror]!);
  const result = await download(wanted.isPointer ? await followPointer(url, { ...options, headers }) : url, partial, {
    ...options,
    headers,
    held: (known.mirror ?? 0) === mirror ? known.validators : undefined,
    // What is cut out may be attack code, so it is dropped on the way to the disk.
    store: keep && yamlKeys && ((body, size) => repackDownload(body, partial, { size, keep, yamlKeys })),
    maxBytes: Math.floor((source.max_size_mb ?? DEFAULT_MAX_SIZE_MB) * 1e6),
    onProgress: (bytes, total) => options.onProgress(path, bytes, total ?? 0),
    onRetry: (error, waitMs) => options.onWarning(`${path}: ${error.message}. Trying again in ${waitMs / 1000} s.`),
  });
  if (result.kind === "unchanged") return { origin: known, bytes: 0, isNew: false };

  const { validators, bytes } = result;
  const last_modified = new Date(validators.lastModified ?? NaN).toJSON() ?? undefined;
  const origin = await install(wanted, { ...known, last_modified, validators, mirror: mirror || undefined }, options);
  return { origin, bytes, isNew: origin.sha256 !== known.sha256 };
}

/** Vets a finished download and puts it in place, unless `origin` says that the same bytes are there already. */
async function install(
  { path, keep, yamlKeys, held }: WantedFile,
  origin: Origin,
  options: FetchOptions,
): Promise<Origin> {
  const [target, partial] = [join(options.out, path), join(options.out, PARTIAL_DIR, path)];
  const needsRepack = keep && !yamlKeys;
  const ready = needsRepack ? `${partial}.kept` : partial;
  try {
    options.onProgress(`${path}: checking`, 0, 0);
    if (needsRepack) {
      const { size } = await stat(partial);
      const archive = createReadStream(partial, { highWaterMark: CHUNK_SIZE });
      await repackDownload(archive, ready, { size, keep }).finally(() => archive.destroy());
    }
    const sha256 = await hashFile(ready);
    if (sha256 === origin.sha256) return origin;
    const has_records = await vet({ path, diskPath: ready, size: (await stat(ready)).size, origin }, {
      formats: options.formats,
      workDir: dirname(partial),
      hadRecords: held?.has_records ?? false,
    });
    await mkdir(dirname(target), { recursive: true });
    await syncPath(ready);
    await rename(ready, target);
    await syncPath(dirname(target));
    return { ...origin, sha256, has_records };
  } finally {
    for (const file of [partial, ready]) await rm(file, { force: true });
  }
}

function repackDownload(archive: AsyncIterable<Uint8Array>, out: string, options: RepackOptions): Promise<void> {
  return repack(archive, out, options).catch((cause) => {
    if (cause instanceof NetworkError) throw cause;
    throw new RedoubtError("bad_download", `the download could not be unpacked as a .tar.gz (${messageOf(cause)})`);
  });
}

/** Some publishers ban those who ask too often. */
function isTooSoon(held: Origin, { min_interval_minutes = 0 }: CatalogueSource): boolean {
  const age = Date.now() - Date.parse(held.fetched_at);
  return age >= 0 && age < min_interval_minutes * 60_000;
}

function resolveUrl(template: string): URL {
  const url = webUrl(withVariables(template));
  if (!url) throw new RedoubtError("bad_url", "its URL in the catalogue is not a valid HTTP or HTTPS URL");
  return url;
}

function resolveHeaders(templates: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(templates).map(([name, template]) => {
      const value = withVariables(template);
      if (/[^ -~]/.test(value)) throw new RedoubtError("bad_header", `its header ${name} is not one line of ASCII`);
      return [name.toLowerCase(), value];
    }),
  );
}

function withVariables(template: string): string {
  return template.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = process.env[name]?.trim();
    if (!value) throw new RedoubtError("missing_variable", `it needs the variable ${name}, which is not set`);
    return value;
  });
}
