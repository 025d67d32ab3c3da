import { type BinaryPackage, parseCveId, type Statement, type VersionEvent } from "../../model/mod.ts";
import { ecosystemNamed, packageName, parseRelease, releaseSpace, ubuntuBinaryName } from "../../naming/mod.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";

const EVENT_KINDS = ["introduced", "fixed", "last_affected"] as const;
const NOTES: Record<string, string> = {
  "unimportant": "The distribution rates it unimportant",
  "end-of-life": "The distribution no longer supports this package",
};
/** Ubuntu's FIPS and real-time builds, and Red Hat's extended streams and other products, have fixes of their own. */
const MAIN_STREAM = /^(?:Ubuntu:(?:Pro:)?[\d.]+(?::LTS)?$|Red Hat:enterprise_linux:|(?!Ubuntu:|Red Hat:))/;
/** Extended Life Cycle Support carries on from a release's last update, and is the only place for its later fixes. */
const LIFE_CYCLE = /^Red Hat:rhel_els:/;
const NEVER_INSTALLED = /-(?:dbgsym|udeb|di)$/;

export interface OsvAffected {
  statements: Statement[];
  /** The CVEs of a statement, where the record says which of its CVEs are in that release. */
  cves: Map<Statement, string[]>;
  binaries: BinaryPackage[];
  /** The ecosystems that it names and that can't be matched. */
  unsupported: string[];
}

/** Reads an OSV record's `affected`. `isTracker` says that the record is a distribution's page on one CVE. */
export function readOsvAffected(affected: unknown, isTracker: boolean): OsvAffected {
  const result: OsvAffected = { statements: [], cves: new Map(), binaries: [], unsupported: [] };
  for (const entry of asObjects(affected)) {
    const ecosystem = asText(asObject(entry.package).ecosystem);
    const name = asText(asObject(entry.package).name);
    if (ecosystem === "" || name === "") continue;
    const space = spaceOf(ecosystem);
    if (!space) {
      result.unsupported.push(ecosystem);
      continue;
    }
    const source = !space.includes(":") ? "osv" : isTracker ? "tracker" : "erratum";
    const statement: Statement = { source, space, vendor: "", product: name };
    addVersions(statement, entry);
    const note = noteOf(entry, ecosystem);
    if (note) statement.note = note;
    result.statements.push(statement);
    const cves = asObjects(asObject(asObject(entry.database_specific).cves_map).cves)
      .flatMap(({ id }) => parseCveId(asText(id)) ?? []);
    if (cves.length > 0) result.cves.set(statement, [...new Set(cves)].sort());
    result.binaries.push(...binariesOf(entry, statement));
  }
  result.statements = result.statements.filter((statement, _, all) => !isFixedInUbuntuPro(statement, all));
  return result;
}

const spaces = new Map<string, string | undefined>();

function spaceOf(ecosystem: string): string | undefined {
  if (!spaces.has(ecosystem)) {
    const stream = ecosystem.replace(LIFE_CYCLE, "Red Hat:enterprise_linux:");
    const release = MAIN_STREAM.test(stream) ? parseRelease(stream) : undefined;
    spaces.set(ecosystem, release ? releaseSpace(release) : ecosystemNamed(ecosystem.split(":")[0]!)?.name);
  }
  return spaces.get(ecosystem);
}

function addVersions(statement: Statement, entry: Loose): void {
  const timelines = asObjects(entry.ranges).filter(({ type }) => type !== "GIT").map(eventsOf)
    .filter((events) => events.length > 0);
  if (timelines.length > 0) statement.timelines = timelines;
  // A distribution's list of versions only spells out its ranges, at great length.
  const versions = timelines.length === 0 || statement.source === "osv" ? asTexts(entry.versions) : [];
  if (versions.length > 0) statement.versions = versions;
  if (timelines.length + versions.length === 0) statement.words = [entry.ranges ? "git commits" : "n/a"];
}

function noteOf(entry: Loose, ecosystem: string): string | undefined {
  const { urgency, availability } = asObject(entry.ecosystem_specific);
  if (LIFE_CYCLE.test(ecosystem)) return "The fix needs Extended Life Cycle Support";
  if (asText(availability).includes("Ubuntu Pro")) return "The fix needs Ubuntu Pro";
  return Object.hasOwn(NOTES, asText(urgency)) ? NOTES[asText(urgency)] : undefined;
}

function eventsOf(range: Loose): VersionEvent[] {
  const events = asObjects(range.events).flatMap((event) =>
    EVENT_KINDS.map((kind): VersionEvent => [kind, asText(event[kind])]).filter(([, version]) => version !== "")
  );
  const hasStart = events.length === 0 || events.some(([kind]) => kind === "introduced");
  return hasStart ? events : [["introduced", "0"], ...events];
}

/** Ubuntu has written these both as `{binary_name, binary_version}` and as `{name: version}`. */
function binariesOf(entry: Loose, statement: Statement): BinaryPackage[] {
  const { space: distro, product: source } = statement;
  // RISC-V's kernels have the same names as everyone else's.
  if (!distro.startsWith("Ubuntu:") || source.startsWith("linux-riscv")) return [];
  const listed = asObjects(asObject(entry.ecosystem_specific).binaries).flatMap((binary) =>
    "binary_name" in binary ? [[binary.binary_name, binary.binary_version]] : Object.entries(binary)
  );
  const [fix, versions] = [fixOf(statement), asTexts(entry.versions)];
  return listed.map((pair) => pair.map(asText)).flatMap(([name = "", version = ""]) => {
    if (name === "" || NEVER_INSTALLED.test(name)) return [];
    const binary = { distro, name: ubuntuBinaryName(packageName("", name)), source };
    // The binaries are those of the fix or, with none, of the latest version.
    const source_version = fix ?? (versions.includes(version) ? version : versions.at(-1));
    return version && source_version && version !== source_version ? { ...binary, version, source_version } : binary;
  });
}

/** A release and its Pro archive share one name space, where "never fixed" in the one would outlast the other's fix. */
function isFixedInUbuntuPro(statement: Statement, all: Statement[]): boolean {
  if (!statement.space.startsWith("Ubuntu:") || fixOf(statement)) return false;
  return all.some((other) => other.space === statement.space && other.product === statement.product && fixOf(other));
}

function fixOf({ timelines = [] }: Statement): string | undefined {
  return timelines.flat().find(([kind]) => kind === "fixed")?.[1];
}
