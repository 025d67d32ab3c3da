import {
  productKey,
  type Statement,
  VENDOR_SPACE,
  type VersionEvent,
  type VersionRange,
  WORDPRESS,
} from "../../model/mod.ts";
import { ecosystemNamed, parseCpe, parsePurl } from "../../naming/mod.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";
import { underCpeNames } from "./cna_cpes.ts";
import { readConfigurations, spaceOfTarget } from "./cpe_configurations.ts";
import { plainVersion, readVersionText } from "./version_text.ts";
import { slugInLinks } from "./wordpress_slug.ts";

const PLACEHOLDER = /^(?:n\/?a|unspecified|unknown|none|not specified|[-*?0]|)$/i;
const COMMIT = /^[0-9a-f]{40}$/;
const COMMITS = "git commits";
const MAX_WORDS = 200;
/** `semver` is not here: CNAs write it on anything, such as Junos' `21.4R3-S5`, and the general order takes it in. */
const VERSION_TYPES = new Map<string, Statement["scheme"]>([
  ["rpm", "rpm"],
  ["deb", "dpkg"],
  ["maven", "maven"],
  ["python", "pep440"],
]);

/** These CNAs deal in WordPress plugins and themes, and don't always say so. */
const WORDPRESS_CNA = /^(?:wordfence|patchstack|wpscan)$/i;
const REGISTRIES: [RegExp, string][] = [
  [/wordpress\.org\/(?:plugins|themes)/, "wordpress"],
  [/npmjs\./, "npm"],
  [/pypi\./, "PyPI"],
  [/maven/, "Maven"],
  [/pkg\.go\.dev/, "Go"],
  [/rubygems\./, "RubyGems"],
  [/nuget\./, "NuGet"],
  [/packagist\./, "Packagist"],
  [/crates\.io/, "crates.io"],
];

/** Reads what a CVE JSON 5 record's containers list as `affected`: the CNA's container, and the ADPs'. */
export function readCnaAffected(cna: unknown, adps: unknown[]): Statement[] {
  const { affected, cpeApplicability, references, providerMetadata } = asObject(cna);
  const statements = [
    ...asObjects(affected).flatMap((entry) => readEntry(entry, "cna")),
    ...adps.flatMap((adp) => asObjects(asObject(adp).affected)).flatMap((entry) => readEntry(entry, "adp")),
    ...readConfigurations(asObjects(cpeApplicability), "cna").map((statement) => ({ ...statement, restates: "" })),
  ];
  const slug = slugInLinks(asObjects(references).map(({ url }) => asText(url)));
  const isWordPress = slug !== undefined || WORDPRESS_CNA.test(asText(asObject(providerMetadata).shortName));
  const own = statements.filter(({ source, restates }) => source === "cna" && restates === undefined);
  for (const statement of isWordPress ? statements : []) {
    if (statement.space !== VENDOR_SPACE || /^wordpress(?: core)?$/i.test(statement.product)) continue;
    statement.space = WORDPRESS;
  }
  if (slug && own.length === 1 && own[0]!.space === WORDPRESS) own[0]!.package ??= slug;
  return withoutRestatedCommits(statements);
}

function readEntry(entry: Loose, source: "cna" | "adp"): Statement[] {
  const statement = identify(entry, source);
  if (statement.product === "") return [];
  const versions = asObjects(entry.versions);
  const fallback = asText(entry.defaultStatus).toLowerCase();
  const commits = versions.filter(isCommit);
  for (const version of versions) if (!isCommit(version)) addVersion(statement, version, fallback);

  const namesAffected = statement.ranges || statement.versions || statement.timelines || statement.words;
  if (commits.length > 0 && !namesAffected && !statement.except) statement.words = [COMMITS];
  else if (fallback === "affected" && versions.length === 0) statement.ranges = [{}];
  else if (fallback === "affected" && meansItsDefault(statement)) statement.by_default = true;
  else if (fallback !== "unaffected" && !namesAffected) statement.unsure = [{}];
  const scheme = schemeOf(versions);
  if (scheme) statement.scheme = scheme;
  // An ADP's names are those of its CPEs already.
  return source === "adp" || isPackageOfSystem(entry)
    ? [statement]
    : [statement, ...underCpeNames(statement, asTexts(entry.cpes))];
}

function schemeOf(versions: Loose[]): Statement["scheme"] {
  const [type, other] = new Set(versions.map(({ versionType }) => asText(versionType).toLowerCase()).filter(Boolean));
  return type === undefined || other !== undefined ? undefined : VERSION_TYPES.get(type);
}

/** Red Hat's product is a whole system, but the versions are those of one package in it. */
function isPackageOfSystem({ product, packageName, collectionURL }: Loose): boolean {
  return named(product) !== "" && named(packageName) !== "" &&
    /redhat\.com|fedoraproject\.org/.test(asText(collectionURL));
}

/**
 * Some CNAs set "affected by default" on every record, and then list the affected ranges. Read to the letter, that
 * would say that no version is ever fixed.
 */
function meansItsDefault({ ranges, words, except = [] }: Statement): boolean {
  return !(ranges ?? words) || except.some((range) => range.from === undefined || range.from !== range.through);
}

function identify(entry: Loose, source: "cna" | "adp"): Statement {
  const [vendor, product] = [named(entry.vendor), named(entry.product)];
  const published = packageIn(asText(entry.packageURL));
  const name = published?.name ?? named(entry.packageName);
  const collection = asText(entry.collectionURL);
  const cpe = parseCpe(asTexts(entry.cpes)[0] ?? "");
  const registry = published?.registry ?? REGISTRIES.find(([pattern]) => pattern.test(collection))?.[1];
  const statement: Statement = {
    source,
    space: spaceOfTarget(registry ?? cpe?.target ?? "*"),
    vendor,
    product: product || name,
  };
  if (registry && name) statement.package = name.toLowerCase();
  else if (isPackageOfSystem(entry)) statement.product += `: ${name}`;
  const platforms = asTexts(entry.platforms).filter((platform) =>
    !PLACEHOLDER.test(platform) && !/^all/i.test(platform)
  );
  if (platforms.length > 0) statement.platforms = platforms.slice(0, 5);
  return statement;
}

function packageIn(packageUrl: string): { registry: string; name: string } | undefined {
  const purl = packageUrl === "" ? undefined : parsePurl(packageUrl);
  const registry = purl && ecosystemNamed(purl.type)?.name;
  if (!purl || !registry) return undefined;
  return { registry, name: [purl.namespace, purl.name].filter(Boolean).join(registry === "Maven" ? ":" : "/") };
}

function named(value: unknown): string {
  const name = asText(value).replace(/\s+/g, " ");
  return PLACEHOLDER.test(name) ? "" : name;
}

function isCommit(version: Loose): boolean {
  const isRelease = /^v?\d+(?:\.\d+)+$/.test(asText(version.lessThan ?? version.lessThanOrEqual));
  return (version.versionType === "git" && !isRelease) || COMMIT.test(asText(version.lessThan ?? version.version));
}

function addVersion(statement: Statement, version: Loose, fallback: string): void {
  const status = asText(version.status).toLowerCase();
  const written = asText(version.version);
  const range = rangeOf(version, statement.product);
  const changes = asObjects(version.changes).filter(({ at }) => asText(at) !== "");
  if (range && changes.length > 0) {
    (statement.timelines ??= []).push(timelineOf(range, status, changes));
    // The record's default must not bring back what a change has cleared.
    if (fallback === "affected") (statement.except ??= []).push(range);
    return;
  }
  const list = range
    ? { ranges: [range], versions: [] }
    : PLACEHOLDER.test(written)
    ? undefined
    : readVersionText(written, statement.product);

  if (status === "unaffected" || status === "unknown") {
    const singles = (list?.versions ?? [written]).map((single) => ({ from: single, through: single }));
    (statement[status === "unknown" ? "unsure" : "except"] ??= []).push(...list?.ranges ?? [], ...singles);
  } else if (!list) {
    (statement.words ??= []).push(written.slice(0, MAX_WORDS) || "n/a");
  } else {
    if (list.ranges.length > 0) (statement.ranges ??= []).push(...list.ranges);
    if (list.versions.length > 0) (statement.versions ??= []).push(...list.versions);
  }
}

function rangeOf(version: Loose, product: string): VersionRange | undefined {
  const written = asText(version.lessThan) || asText(version.lessThanOrEqual);
  if (written === "") return undefined;
  const isInclusive = asText(version.lessThan) === "" || written.startsWith("<=");
  const start = plainVersion(asText(version.version).replace(/^>=?/, ""), product).replace(/\.?[*x]$|(?:\.x)+$/, "");
  const isWholeBranch = /^all$/i.test(written) && /^[\d.]+$/.test(start);
  const end = isWholeBranch ? `${start}.*` : plainVersion(written.replace(/^<=?/, ""), product) || written;
  const range: VersionRange = {};
  // "Less than itself" is how some CNAs write "fixed in".
  if (/\d/.test(start) && start !== "0" && (isInclusive || start !== end)) range.from = start;
  if (!end.endsWith("*")) range[isInclusive ? "through" : "fixed"] = end;
  else if (/^v?[\d.]+\*$/i.test(end)) range.through = end.replace(/\.?\*$/, ".*");
  return range;
}

function timelineOf(range: VersionRange, status: string, changes: Loose[]): VersionEvent[] {
  const events: VersionEvent[] = status === "unaffected" ? [] : [["introduced", range.from ?? "0"]];
  for (const change of changes) {
    events.push([change.status === "unaffected" ? "fixed" : "introduced", asText(change.at)]);
  }
  if (range.fixed) events.push(["limit", range.fixed]);
  if (range.through) events.push(["last_affected", range.through]);
  return events;
}

/** The kernel's records give each product twice, once in commits and once in versions. */
function withoutRestatedCommits(statements: Statement[]): Statement[] {
  const isCommits = ({ words }: Statement): boolean => words?.[0] === COMMITS;
  if (!statements.some(isCommits)) return statements;
  const inVersions = new Set(
    statements.filter((each) => !isCommits(each)).map((each) => each.source + productKey(each)),
  );
  return statements.filter((each) => !isCommits(each) || !inVersions.has(each.source + productKey(each)));
}
