import type { SourceFormat } from "../format.ts";
import { UBUNTU } from "./osv_databases.ts";

/**
 * Canonical's OpenVEX documents give a release's current version as the fix, so they would give findings on patched
 * systems.
 */
export const ubuntuVex: SourceFormat = {
  source: UBUNTU,
  oneRecordPerFile: true,
  detect: ({ head }) =>
    /^\s*\{/.test(head) && head.includes("openvex.dev/ns") && /"author"\s*:\s*"Canonical/.test(head),
  read(file, sink): Promise<void> {
    sink.skip("OpenVEX names no first fixed version; use Ubuntu's OSV export", file.path);
    return Promise.resolve();
  },
};
