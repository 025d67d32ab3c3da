/** Works out which distribution and release a package belongs to. */
import type { Component } from "../model/mod.ts";
import { type PackageFormat, parseRelease, type Release, releaseSpace, squash } from "../naming/mod.ts";

/** What scanners put in `vendor` when they know only the package manager. */
const FORMATS = new Map<string, PackageFormat>([
  ...["dpkg", "deb", "apt"].map((name) => [name, "dpkg"] as const),
  ...["rpm", "yum", "dnf", "zypper"].map((name) => [name, "rpm"] as const),
  ["apk", "apk"],
]);

/** The marks that distributions leave in a version, with the release's number where they give it. */
const MARKS: [RegExp, string][] = [
  [/(?:ubuntu\d*[.~]|ubuntu.*~|build\d+~)(\d\d\.(?:04|10))/, "Ubuntu"],
  [/ubuntu|\+esm\d/, "Ubuntu"],
  [/[+~.]deb(\d+)u\d+(?!.*deb\d)/, "Debian"],
  [/~bpo(\d\d)\+/, "Debian"],
  [/[.+_]el(\d+).*\.alma/, "AlmaLinux"],
  [/[.+_]el(\d+).*\.rocky/, "Rocky Linux"],
  [/[.+_]el(\d{1,2})(?!\d)/, "Red Hat"],
  [/\.fc(\d+)/, "Fedora"],
  [/\.amzn(\d+)/, "Amazon Linux"],
];

export function formatNamed(vendor: string): PackageFormat | undefined {
  return FORMATS.get(squash(vendor));
}

/** `+deb12u3` says Debian 12. `.el9` says Red Hat 9, or any of its rebuilds. */
export function releaseInVersion(version: string): Release | undefined {
  if (version.length > 200 || !/[a-z]/.test(version)) return undefined;
  for (const [mark, distro] of MARKS) {
    const found = mark.exec(version);
    if (found) return parseRelease(`${distro} ${found[1] ?? ""}`);
  }
  return undefined;
}

/** Most versions carry no mark, but one inventory is nearly always one system, and some of its packages show which. */
export class Neighbours {
  readonly #tallies = new Map<string, { release: Release; count: number }>();

  add({ version = "" }: Component): void {
    const release = releaseInVersion(version);
    if (!release) return;
    const key = releaseSpace(release);
    this.#tallies.set(key, { release, count: (this.#tallies.get(key)?.count ?? 0) + 1 });
  }

  /** The commonest release that passes `test`. */
  commonest(test: (release: Release) => boolean): Release | undefined {
    let best: { release: Release; count: number } | undefined;
    for (const tally of this.#tallies.values()) {
      if (!test(tally.release)) continue;
      const lead = tally.count - (best?.count ?? 0) ||
        parseFloat(tally.release.release) - parseFloat(best!.release.release);
      if (lead > 0) best = tally;
    }
    return best?.release;
  }
}

/** Oldest first; `edge` is the newest. */
export function byAge(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
