import { ADVISORY_FORMATS } from "./advisories/mod.ts";
import { CSAF_FORMATS } from "./csaf/mod.ts";
import { CVE_FORMATS } from "./cve/mod.ts";
import { endOfLife } from "./end_of_life.ts";
import { ENRICHMENT_FORMATS, OVERLAY_FORMATS } from "./enrichment/mod.ts";
import type { SourceFormat } from "./format.ts";
import type { IpInputs } from "./ip/mod.ts";
import { MICROSOFT_FORMATS } from "./microsoft/mod.ts";

export { ENRICHMENT_SOURCES } from "./enrichment/mod.ts";
export { refuseFailedDownload } from "./failed_download.ts";
export * from "./fetch/mod.ts";
export type { InputFile, Sink, SourceFormat } from "./format.ts";
export { type DiskFile, listFiles, walkFile } from "./input/mod.ts";
export { type IpDeclarations, ipFormats, ipInputs, readIpDeclarations } from "./ip/mod.ts";
export { monthsPublishedBy } from "./microsoft/mod.ts";

/** Every format, in the order in which they are tried. What the operator says of a file outranks what it looks like. */
export function allFormats(ip: IpInputs): SourceFormat[] {
  return [
    ...ip.declared,
    ...OVERLAY_FORMATS,
    ...CVE_FORMATS,
    // Before OSV, whose records also open with a schema version.
    endOfLife,
    ...ADVISORY_FORMATS,
    ...MICROSOFT_FORMATS,
    ...CSAF_FORMATS,
    ...ENRICHMENT_FORMATS,
    ...ip.known,
  ];
}
