/** Works out which distribution and release a package belongs to. */
import type { Package } from "../model/mod.ts";
import { type PackageFormat, parseRelease, type Release, releaseSpace } from "../naming/mod.ts";

const REVISION = /^(?:\d+:)?\d\S*-r?\d\S*$/;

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
  [/-150\d00\.\d/, "SUSE"],
];

const ANY_MARK = new RegExp(MARKS.map(([{ source }]) => source).join("|"));

/** `+deb12u3` says Debian 12. `.el9` says Red Hat 9, or any of its rebuilds. */
export function releaseInVersion(version: string): Release | undefined {
  if (version.length > 200 || !ANY_MARK.test(version)) return undefined;
  for (const [mark, distro] of MARKS) {
    const found = mark.exec(version);
    if (found) return parseRelease(`${distro} ${found[1] ?? ""}`);
  }
  return undefined;
}

/** The package format that a version gives away, when its vendor is a product's or is missing. */
export function formatInVersion({ version, distro = "" }: Package): PackageFormat | undefined {
  const marked = releaseInVersion(version)?.distro.scheme;
  return marked ?? (REVISION.test(version) ? parseRelease(distro)?.distro.scheme : undefined);
}

/** `base-files` carries Debian's release as its version. Ubuntu's says only that it is Ubuntu. */
function releaseOfBaseFiles(version: string): Release | undefined {
  if (version.includes("ubuntu")) return parseRelease("Ubuntu");
  const number = /^(\d\d?)(?:\.\d+)?(?:\+deb\d+u\d+)?$/.exec(version)?.[1];
  return number === undefined ? undefined : parseRelease(`Debian ${number}`);
}

/**
 * The one place where a release is guessed from an inventory. Most versions carry no mark, but an inventory is nearly
 * always one system, and some of its packages show which.
 */
export class ReleaseHints {
  readonly #tallies = new Map<string, { release: Release; count: number }>();
  readonly #systems = new Map<string, Release>();
  /** Whether the inventory names source packages, so that a package with none is its own. */
  givesSources = false;

  add({ product, version, distro, source }: Package): void {
    this.givesSources ||= !!source;
    const isBase = !distro && /^base-files(?::|$)/.test(product);
    const system = isBase ? releaseOfBaseFiles(version) : undefined;
    if (system) this.#systems.set(releaseSpace(system), system);
    const release = releaseInVersion(version);
    if (!release) return;
    const key = releaseSpace(release);
    this.#tallies.set(key, { release, count: (this.#tallies.get(key)?.count ?? 0) + 1 });
  }

  /** What the system's own release package says, unless the inventory has several that disagree. */
  get system(): Release | undefined {
    return this.#systems.size === 1 ? [...this.#systems.values()][0] : undefined;
  }

  /** The commonest release that passes `test`. */
  commonest(test: (release: Release) => boolean): Release | undefined {
    return this.#inOrder().find(test);
  }

  /** Equal for inventories whose hints give the same answers. */
  toString(): string {
    const system = this.system ? releaseSpace(this.system) : "";
    return JSON.stringify([system, this.#inOrder().map(releaseSpace), this.givesSources]);
  }

  /** Reads what {@link toString} gave. */
  static parse(text: string): ReleaseHints {
    const [system, marked, givesSources] = JSON.parse(text) as [string, string[], boolean];
    const hints = Object.assign(new ReleaseHints(), { givesSources });
    if (system) hints.#systems.set(system, parseRelease(system)!);
    marked.forEach((space, at) =>
      hints.#tallies.set(space, { release: parseRelease(space)!, count: marked.length - at })
    );
    return hints;
  }

  /** The commonest first, and of equally common ones the newest. */
  #inOrder(): Release[] {
    return [...this.#tallies].sort(([a, { count }], [b, other]) => other.count - count || byAge(b, a))
      .map(([, { release }]) => release);
  }
}

/** Oldest first; `edge` is the newest. */
export function byAge(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
