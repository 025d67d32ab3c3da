/** The site's overlay: what the operator adds to the upstreams, or corrects in them. Any mistake fails the build. */
import type { InputFile, Sink, SourceFormat } from "../../format.ts";
import { ENRICHMENT_SOURCES } from "../sources.ts";
import { aliasesTable } from "./aliases.ts";
import { isAttachment, readAttachment } from "./attachments.ts";
import { overlayHeader, readCsvOverlay } from "./csv.ts";
import { isJsonOverlay, readJsonOverlay } from "./json.ts";
import { recordsTable } from "./records.ts";
import { vendorsTable } from "./vendors.ts";

const TABLES = [recordsTable, aliasesTable, vendorsTable];

function siteFormat(
  detect: (file: InputFile) => boolean,
  read: (file: InputFile, sink: Sink) => Promise<void>,
): SourceFormat {
  // A download is never read as an overlay. Otherwise a file slipped into a public repository would outrank NVD.
  return { source: ENRICHMENT_SOURCES.overlay, detect: (file) => !file.origin && detect(file), read };
}

/** The site's own files, which are tried before every other format. */
export const OVERLAY_FORMATS: SourceFormat[] = [
  siteFormat(isAttachment, readAttachment),
  siteFormat(isJsonOverlay, (file, sink) => readJsonOverlay(file, TABLES, sink)),
  siteFormat((file) => overlayHeader(file, TABLES) !== undefined, (file, sink) => readCsvOverlay(file, TABLES, sink)),
];
