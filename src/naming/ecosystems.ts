/** The package registries and distributions that components and advisories name, and how each spells things. */
import { memoize } from "../base/mod.ts";

export interface Ecosystem {
  /** As OSV spells it. */
  name: string;
  scheme: "semver" | "go" | "pep440" | "maven" | "rubygems" | "nuget" | "composer" | "pub" | "generic";
  /** Its purl type and the names of its tools, as {@link squash} gives them. */
  spellings: string[];
  /** What CPE names call it in `target_sw`. As a `vendor` these name a vendor first: `python` makes Python. */
  languages: string[];
}

const ecosystem = (name: string, scheme: Ecosystem["scheme"], spellings = "", languages = ""): Ecosystem => ({
  name,
  scheme,
  spellings: `${squash(name)} ${spellings}`.trim().split(" "),
  languages: languages.split(" ").filter(Boolean),
});

const ECOSYSTEMS = [
  ecosystem("npm", "semver", "npmjs yarn pnpm nodepkg", "nodejs node javascript"),
  ecosystem("PyPI", "pep440", "pip pipenv poetry pythonpkg", "python"),
  ecosystem("Maven", "maven", "gradle jar javaarchive mavencentral", "java"),
  ecosystem("Go", "go", "golang gomod gomodule gobinary"),
  ecosystem("RubyGems", "rubygems", "gem gems rubygem bundler gemspec", "ruby rails"),
  ecosystem("NuGet", "nuget", "", "net dotnet"),
  ecosystem("Packagist", "composer", "composer phpcomposer", "php"),
  ecosystem("crates.io", "semver", "cargo crates crate rustcrate", "rust"),
  ecosystem("Hex", "semver"),
  ecosystem("Pub", "pub"),
  ecosystem("SwiftURL", "semver", "swift"),
  ecosystem("GitHub Actions", "semver"),
  ...["Bioconductor", "CocoaPods", "conda", "CPAN", "CRAN", "Hackage"].map((name) => ecosystem(name, "generic")),
  ecosystem("ConanCenter", "generic", "conan"),
];
const ECOSYSTEM_BY_SPELLING = new Map(ECOSYSTEMS.flatMap((each) => each.spellings.map((name) => [name, each])));
const ECOSYSTEM_BY_LANGUAGE = new Map(ECOSYSTEMS.flatMap((each) => each.languages.map((name) => [name, each])));

export function ecosystemNamed(name: string): Ecosystem | undefined {
  return ECOSYSTEM_BY_SPELLING.get(squash(name));
}

export function ecosystemOfLanguage(name: string): Ecosystem | undefined {
  return ECOSYSTEM_BY_LANGUAGE.get(squash(name));
}

/** The one spelling of a package's name, by its registry's rules. Letter case never tells two packages apart. */
export function packageName(ecosystem: string, name: string): string {
  const lower = name.trim().toLowerCase();
  if (ecosystem === "PyPI") return lower.replace(/\s*\[.*$/, "").replace(/[-_.]+/g, "-");
  if (ecosystem === "crates.io") return lower.replaceAll("_", "-");
  // Only a scope has a slash after it, and purls often lose its `@`.
  if (ecosystem === "npm") return lower.includes("/") ? lower.replace(/^(?:@|%40)?/, "@") : lower;
  // Maven's own listings go on with the packaging, as in `group:artifact:jar`.
  return ecosystem === "Maven" ? lower.replace("/", ":").split(":", 2).join(":") : lower;
}

/**
 * The one name of an Ubuntu binary package. Each kernel update has names of its own, and records list only the fixed
 * ones, so `linux-image-5.15.0-91-generic` and the modules of every update are all `linux-modules-5.15.0-generic`.
 */
export function ubuntuBinaryName(name: string): string {
  return name.replace(/^linux-image(?:-unsigned)?(?=-\d)/, "linux-modules")
    .replace(/^(linux-.*?\d+\.\d+\.\d+)-\d+/, "$1");
}

export type PackageFormat = "dpkg" | "rpm" | "apk";

export interface Distro {
  /** As OSV spells it. */
  name: string;
  scheme: PackageFormat;
  /** Matches the words before the release, as {@link squash} gives them. */
  spelling: RegExp;
  /** How many of a version's numbers name the release: Debian 12.11 is 12, and Alpine 3.16.2 is 3.16. */
  depth: number;
}

const distro = (name: string, scheme: PackageFormat, spelling: string, depth = 1): Distro => ({
  name,
  scheme,
  depth,
  spelling: new RegExp(`^(?:${spelling})(?:gnu)?(?:linux)?(?:os|server|project|foundation|inc|ltd|llc|release)*$`),
});

export const DISTROS = [
  distro("Debian", "dpkg", "debian|raspbian"),
  distro("Ubuntu", "dpkg", "ubuntu(?:pro)?|canonical", 2),
  distro("Alpine", "apk", "alpine", 2),
  distro("Red Hat", "rpm", "redhat(?:enterprise)?|rhel|ubi"),
  distro("AlmaLinux", "rpm", "alma"),
  distro("Rocky Linux", "rpm", "rocky(?:enterprisesoftware)?"),
  distro("CentOS", "rpm", "centos(?:stream)?"),
  distro("Oracle Linux", "rpm", "oraclelinux|ol"),
  distro("Amazon Linux", "rpm", "amazonlinux|amzn"),
  distro("Fedora", "rpm", "fedora"),
  distro("openSUSE", "rpm", "opensuse(?:leap|tumbleweed)?", 2),
  distro("openSUSE Micro", "rpm", "opensuseleapmicro", 2),
  distro("SUSE", "rpm", "suse(?:linuxenterprise)?(?:desktop|serverforsapapplications)?|sle(?:s|d|ssap|hpc)", 2),
  distro("SUSE Micro", "rpm", "(?:suse(?:linux)?(?:enterprise)?|sle?)micro", 2),
  distro("Mageia", "rpm", "mageia"),
  distro("Wolfi", "apk", "wolfi"),
  distro("Chainguard", "apk", "chainguard"),
];

const CODE_NAMES: Record<string, string> = {
  wheezy: "Debian 7",
  jessie: "Debian 8",
  stretch: "Debian 9",
  buster: "Debian 10",
  bullseye: "Debian 11",
  bookworm: "Debian 12",
  trixie: "Debian 13",
  forky: "Debian 14",
  trusty: "Ubuntu 14.04",
  xenial: "Ubuntu 16.04",
  bionic: "Ubuntu 18.04",
  focal: "Ubuntu 20.04",
  jammy: "Ubuntu 22.04",
  noble: "Ubuntu 24.04",
  oracular: "Ubuntu 24.10",
  plucky: "Ubuntu 25.04",
  questing: "Ubuntu 25.10",
  resolute: "Ubuntu 26.04",
};
const RELEASE_WORD = new RegExp(
  String.raw`v?\d+(?:\.\d+)*|\b(?:${Object.keys(CODE_NAMES).join("|")}|edge|sid|tumbleweed)\b`,
);

/** Each package of an inventory names its release again. */
const CACHED_RELEASES = 200;

export interface Release {
  distro: Distro;
  /** Such as `12`, `3.16` or `edge`; `""` if the text names none. */
  release: string;
}

/** Reads `debian`, `Debian:12`, `Debian GNU/Linux 12 (bookworm)`, `alpine-3.16.2`, `Ubuntu:22.04:LTS`, `jammy`, `SLES 15 SP5`. */
export const parseRelease: (text: string) => Readonly<Release> | undefined = memoize(readRelease, CACHED_RELEASES);

function readRelease(text: string): Release | undefined {
  const lower = text.toLowerCase().replace(/(?<=\d)[ ._-]?sp(?=\d)/, ".");
  const word = RELEASE_WORD.exec(lower);
  const name = squash(lower.slice(0, word?.index));
  const coded = word && CODE_NAMES[word[0]];
  if (coded && (name === "" || squash(coded).startsWith(name.replace("gnulinux", "")))) return parseRelease(coded);
  const distro = DISTROS.find(({ spelling }) => spelling.test(name));
  if (!distro) return undefined;
  const numbers = (word?.[0] ?? "").replace(/^v/, "").split(".");
  // Debian 3.0 and 3.1 were two releases.
  const depth = distro.name === "Debian" && numbers[0] === "3" ? 2 : distro.depth;
  return { distro, release: numbers.slice(0, depth).join(".") };
}

/** The last release that a path or URL names by its code name, as `dists/bookworm/main` does. */
export function releaseInPath(path: string): Release | undefined {
  const name = path.toLowerCase().split(/[^a-z]+/).findLast((word) => Object.hasOwn(CODE_NAMES, word));
  return name === undefined ? undefined : parseRelease(name);
}

/** The name space of a release's packages. */
export function releaseSpace({ distro, release }: Release): string {
  return `${distro.name}:${release}`;
}

/** The name of the version scheme that orders the products of a name space. */
export function schemeOfSpace(space: string): Ecosystem["scheme"] | PackageFormat {
  const [name = ""] = space.split(":");
  return (DISTROS.find((distro) => distro.name === name) ?? ecosystemNamed(name))?.scheme ?? "generic";
}

/** A name without its letter case, accents, spaces and punctuation. `+` and `#` stay: Notepad++ is not Notepad. */
export function squash(name: string): string {
  const lower = name.toLowerCase();
  if (/^[ -~]*$/.test(lower)) return lower.replace(/[^a-z0-9+#]+/g, "");
  return lower.replace(/[™®]/g, "").normalize("NFKD").replace(/[^\p{L}\p{N}+#]+/gu, "");
}
