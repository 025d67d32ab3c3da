/** Any one file, as bytes, to what it lists. */
import { Buffer } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { codeOf, finish, messageOf } from "../base/mod.ts";
import { decodeText } from "../io/mod.ts";
import { type Inventory, warningText } from "../model/mod.ts";
import { readBinary } from "./binary.ts";
import { invalid } from "./errors.ts";
import { extractFile } from "./extract.ts";
import { INSTALLED_EXTRACTORS } from "./installed/mod.ts";
import { readJson } from "./json.ts";
import { requireLargeSbom } from "./large_json.ts";
import { MAX_INVENTORY_BYTES, MAX_WHOLE_TEXT_BYTES } from "./limits.ts";
import { inventoryOf, type InventoryOptions, type Listing } from "./listing.ts";
import { HEADED_LISTS, listReader, PLAIN_LISTS } from "./listings/mod.ts";
import { LOCKFILE_EXTRACTORS, type TextExtractor } from "./lockfiles/mod.ts";
import { readCycloneDxXml, readSbomText } from "./sboms/mod.ts";
import { readCsv, readXlsx, wantedHeader } from "./tables/mod.ts";
import { TargetFile } from "./tree/target_file.ts";
import { xmlRootOf } from "./xml.ts";

/** How much of a text its format is told from. */
const START_LENGTH = 1 << 15;
const TEXT_EXTRACTORS = [...INSTALLED_EXTRACTORS, ...LOCKFILE_EXTRACTORS];
const [GZIP, ZIP, OLD_OFFICE] = ["1f8b", "504b0304", "d0cf11e0"];

export interface FileOptions extends InventoryOptions {
  /** The file's name or path. It is the location of a lockfile's packages, and settles which lockfile it is. */
  name?: string;
}

/** Reads an inventory of any supported format, gzipped or not. Failure is a RedoubtError that names the cause. */
export async function readInventory(bytes: Uint8Array, options: FileOptions = {}): Promise<Inventory> {
  return finish(inventoryOf(await readListing(bytes, options), options));
}

/** An empty report would read as a clean one. */
export function requireComponents({ packages, unread, warnings }: Inventory): void {
  if (packages.length > 0) return;
  const causes = [
    ...unread.slice(0, 5).map(({ location, problem }) => location ? `${location}: ${problem}` : problem),
    ...unread.length > 5 ? [`${unread.length - 5} more files could not be read.`] : [],
    ...warnings.map(warningText),
  ];
  const advice = unread.length > 0 ? [] : ["Check the tool that made it."];
  throw invalid(["It lists no components.", ...causes, ...advice].join(" "));
}

async function readListing(bytes: Uint8Array, options: FileOptions): Promise<Listing> {
  const name = options.name?.replaceAll("\\", "/") ?? "";
  // An archive is unpacked as it is read, since it may hold more than fits in memory.
  const binary = await readBinary(bytes, name);
  if (binary) return binary;
  if (!startsWith(bytes, GZIP)) return await readUnpacked(bytes, { ...options, name });
  const [inner, innerName] = [gunzip(bytes), name.replace(/\.gz$/, "")];
  return await readBinary(inner, innerName) ?? await readUnpacked(inner, { ...options, name: innerName });
}

async function readUnpacked(bytes: Uint8Array, options: FileOptions): Promise<Listing> {
  const workbook = startsWith(bytes, ZIP) ? await readXlsx(bytes, options) : undefined;
  if (workbook) return workbook;
  if (startsWith(bytes, OLD_OFFICE)) {
    throw invalid("It is a workbook with a password, or in Excel's old format. Save it as .xlsx, with no password.");
  }
  const file = TargetFile.alone(options.name ?? "", bytes);
  const named = TEXT_EXTRACTORS.find((each) => each.wants(file));
  return named ? await extractFile(named, file) : await readByContent(file, options);
}

function startsWith(bytes: Uint8Array, hex: string): boolean {
  return Buffer.from(hex, "hex").equals(bytes.subarray(0, hex.length / 2));
}

function gunzip(bytes: Uint8Array): Uint8Array {
  // The last four bytes state the size. With room for all of it, there are no pieces to join in a second copy.
  const stated = bytes.length >= 4 ? Buffer.from(bytes.subarray(-4)).readUInt32LE() : 0;
  const chunkSize = Math.min(stated, MAX_INVENTORY_BYTES) + (1 << 16);
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_INVENTORY_BYTES, chunkSize });
  } catch (error) {
    throw invalid(
      codeOf(error) === "ERR_BUFFER_TOO_LARGE"
        ? `It unpacks to more than ${MAX_INVENTORY_BYTES >> 20} MiB. Split it.`
        : `Its gzip data is damaged (${messageOf(error)}). Copy the file again.`,
    );
  }
}

async function readByContent(file: TargetFile, options: FileOptions): Promise<Listing> {
  const bytes = file.bytes();
  const start = decodeText(bytes.subarray(0, 4 * START_LENGTH)).slice(0, START_LENGTH);
  if (!/\S/.test(start) && !/\S/.test(file.text())) throw invalid("It is empty. Check the command that made it.");
  if (start.includes("\0")) {
    throw invalid("It is not text, or it is UTF-16 with no byte-order mark. Save it as UTF-8, or give another file.");
  }
  const extractor = TEXT_EXTRACTORS.find((each) => each.recognisesText(start));
  const isLarge = bytes.length > MAX_WHOLE_TEXT_BYTES;
  if (/^\s*(?:\{|\[\s*[{\]])/.test(start)) {
    if (isLarge) requireLargeSbom(bytes);
    return await readAnyJson(decodeText(bytes), file, extractor);
  }
  if (xmlRootOf(start) === "bom") return readCycloneDxXml(bytes);
  const table = isLarge ? await readCsv({ bytes, start }, options) : undefined;
  if (table) return table;

  const text = file.text();
  const listing = readSbomText(text, start) ?? listReader(HEADED_LISTS, start)?.(text, options) ??
    (xmlRootOf(start) ? undefined : await readCsv({ bytes, start }, options)) ??
    (extractor && await extractFile(extractor, file)) ?? listReader(PLAIN_LISTS, start)?.(text, options);
  if (listing) return listing;
  throw invalid(
    xmlRootOf(start)
      ? "It is XML, but not CycloneDX, a pom.xml or a packages.config. Export an SBOM as CycloneDX, or as SPDX JSON."
      : `It is no SBOM, lockfile or package manager's list that Redoubt knows, and as CSV it lacks ${
        wantedHeader(options)
      }`,
  );
}

/** An SBOM may quote what marks a lockfile, so it goes first. But one lockfile has commas that JSON does not allow. */
async function readAnyJson(text: string, file: TargetFile, extractor?: TextExtractor): Promise<Listing> {
  const isSbom = /"(?:bomFormat|spdxVersion|@graph|artifacts|payloadType|predicateType|fingerprint)"\s*:/.test(text);
  const listing = extractor && !isSbom ? await extractFile(extractor, file) : readJson(text);
  if (listing) return listing;
  if (extractor) return await extractFile(extractor, file);
  throw invalid(
    'It is JSON, but has no "bomFormat" (CycloneDX), "spdxVersion" (SPDX) or "components" (a scan request), and is no ' +
      "lockfile that Redoubt knows.",
  );
}
