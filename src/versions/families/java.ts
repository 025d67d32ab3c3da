import type { Family } from "./family.ts";

const UPDATE = /^(\d)(?:\.(\d))?(?:\.0)?(?:[ ._-]?(?:update|u)[ ._-]?|_)(\d+)(?:[_-]b\d+|-perf)?$/i;

/** Java 8 update 202 is written `1.8.0_202`, `8u202`, `8.0.202` and, by its Windows installer, `8.0.2020.8`. */
export const java: Family = {
  products: /^(?:oracle|sun)[^|]*\|(?:oracle )?(?:jre|jdk|openjdk|java(?: se.*| runtime environment.*)?)$/,
  spell: (text) =>
    // A bare 1.9 was never released. Ranges use it as the border between the two numberings.
    text.replace(/^(?:jdk|jre|java)[ -]?/i, "").replace(/\+\d+(?:-.*)?$/, "").replace(/^1\.(?=[2-8](?!\d)|9\.)/, "")
      .replace(/^([5-8]\.0\.\d+)0\.\d+$/, "$1")
      .replace(UPDATE, (_, major, minor = "0", update) => `${major}.${minor}.${update}`),
  // The installer of 7 update 6 calls it 7.0.60.
  inName: (name) => /\b[5-8] Update \d+/i.exec(name)?.[0],
  updatesAreReleases: true,
};
