import type { Extractor } from "./extractor.ts";
import { INSTALLED_EXTRACTORS } from "./installed/mod.ts";
import { LOCKFILE_EXTRACTORS } from "./lockfiles/mod.ts";
import { goBinary } from "./programs/go_binary.ts";
import { jar, unpackedJar } from "./programs/jar.ts";
import { apk } from "./system/apk.ts";
import { dpkg } from "./system/dpkg.ts";
import { rpm } from "./system/rpm.ts";

/** Every extractor. A file goes to the first that wants it. */
export const EXTRACTORS: Extractor[] = [
  dpkg,
  apk,
  rpm,
  jar,
  unpackedJar,
  ...INSTALLED_EXTRACTORS,
  ...LOCKFILE_EXTRACTORS,
  // Last, since it wants any executable file.
  goBinary,
];
