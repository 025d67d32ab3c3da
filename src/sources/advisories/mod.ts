/** Readers of the sources that say which versions of which products a flaw affects. */
import type { SourceFormat } from "../format.ts";
import { anchoreOverride } from "./anchore.ts";
import { apkIndex } from "./apk_index.ts";
import { debianPackages } from "./debian_packages.ts";
import { debianTracker } from "./debian_tracker.ts";
import { osv } from "./osv.ts";
import { redHatVex, suseVex } from "./rpm_csaf.ts";
import { secdb } from "./secdb.ts";
import { ubuntuVex } from "./ubuntu_vex.ts";

export { MALWARE, SUSE } from "./osv_databases.ts";
export { readCnaAffected } from "./cna_affected.ts";
export { readConfigurations } from "./cpe_configurations.ts";

export const ADVISORY_FORMATS: SourceFormat[] = [
  osv,
  anchoreOverride,
  secdb,
  debianPackages,
  debianTracker,
  apkIndex,
  redHatVex,
  suseVex,
  ubuntuVex,
];
