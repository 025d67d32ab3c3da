import type { Family } from "./family.ts";

/** By the first two numbers of a build: the release, and the third number of its first build and of each update's. */
const RELEASES = new Map<string, [year: number, builds: string]>([
  ["15.0", [
    2013,
    "516 620 712 775 847 913 995 1044 1076 1104 1130 1156 1178 1210 1236 1263 1293 1320 1347 1365 1367 1395 1473 1497",
  ]],
  ["15.1", [
    2016,
    "225 396 466 544 669 845 1034 1261 1415 1466 1531 1591 1713 1779 1847 1913 1979 2044 2106 2176 2242 2308 2375 2507",
  ]],
  ["15.2", [2019, "221 330 397 464 529 595 659 721 792 858 922 986 1118 1258 1544 1748"]],
]);
const BUILD = /^15\.0?(\d)\.0*(\d+)(?:\.(\d+))?$/;

/** Exchange Server's build `15.2.792.10` is `2019 CU8`, revision 10. The table of builds is model-labelled. */
export const exchange: Family = {
  products: /^microsoft\|(?:microsoft )?exchange(?: server)?(?: 20\d\d.*)?$/,
  spell(text): string {
    const [, minor, build = "", revision] = BUILD.exec(text) ?? [];
    const [year, builds] = RELEASES.get(`15.${minor}`) ?? [];
    if (build === "0" && year) return `${year}`;
    const update = builds?.split(" ").indexOf(build) ?? -1;
    return update < 0 ? text : `${year}_cu${update}${revision ? `.${revision}` : ""}`;
  },
};
