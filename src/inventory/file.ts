import { gunzipSync } from "node:zlib";
import { codeOf, finish, messageOf } from "../base/mod.ts";
import type { Inventory } from "../model/mod.ts";
import { readCsv } from "./csv.ts";
import { isDpkgList, readDpkgList } from "./dpkg_list.ts";
import { invalid } from "./errors.ts";
import { readJson } from "./json.ts";
import { inventoryOf, type InventoryOptions, type Listing } from "./listing.ts";

/** The most that an inventory may hold, packed or unpacked. */
export const MAX_INVENTORY_BYTES = 256 << 20;

/** Reads an inventory of any supported format, gzipped or not, going by its content. Failure is a RedoubtError. */
export function readInventory(bytes: Uint8Array, options: InventoryOptions = {}): Inventory {
  return finish(inventoryOf(readText(decode(unpack(bytes)), options), options));
}

function unpack(bytes: Uint8Array): Uint8Array {
  if (bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3) {
    throw invalid('It is a workbook or a ZIP archive. Save the sheet as "CSV UTF-8", or unpack the archive.');
  }
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_INVENTORY_BYTES });
  } catch (error) {
    throw invalid(
      codeOf(error) === "ERR_BUFFER_TOO_LARGE"
        ? `It unpacks to more than ${MAX_INVENTORY_BYTES >> 20} MiB. Split it.`
        : `Its gzip data is damaged (${messageOf(error)}). Copy the file again.`,
    );
  }
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw invalid('It is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").');
  }
}

function readText(text: string, options: InventoryOptions): Listing {
  const start = text.trimStart();
  if (start === "") throw invalid("It is empty. Check the command that made it.");
  if (/^(?:\{|\[\s*[{\]])/.test(start)) return readJson(text);
  if (/^(?:<|SPDXVersion:)/.test(start)) throw invalid("XML and tag-value SBOMs are not supported. Export it as JSON.");
  const table = readCsv(text);
  if (table) return table;
  if (isDpkgList(text)) return readDpkgList(text, options);
  throw invalid(
    "It is not CycloneDX or SPDX JSON, a scan request or dpkg-query output, and as CSV it lacks a header row " +
      'with the columns "product" and "version", or "purl", or "cpe".',
  );
}
