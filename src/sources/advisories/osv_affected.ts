import { type BinaryPackage, parseCveId, type Statement } from "../../model/mod.ts";
import { ecosystemNamed, packageName, ubuntuBinaryName } from "../../naming/mod.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";
import { urgencyOf } from "./debian_tracker.ts";
import { inStream, isDebugPackage, type Stream, streamsNamed, withoutRepeats } from "./linux_streams.ts";
import { versionsOf } from "./osv_ranges.ts";

const NEVER_INSTALLED = /-(?:dbgsym|udeb|di)$/;
/** An erratum's title opens with its rating, and names its modules: "Important: postgresql:13 security update". */
const RATING_IN_TITLE = /^(?:Low|Moderate|Important|Critical)(?=:)/;
const MODULE_IN_TITLE = /(?<=^|\s)[a-z0-9][\w.+-]*:\w[\w.]*/g;

export interface OsvAffected {
  statements: Statement[];
  /** The CVEs of a statement, where the record says which of its CVEs are in that release. */
  cves: Map<Statement, string[]>;
  binaries: BinaryPackage[];
  /** The ecosystems that it names and that can't be matched. */
  unsupported: string[];
}

/** Reads an OSV record's `affected`. `isTracker` says that the record is a distribution's page on one CVE. */
export function readOsvAffected(record: Loose, isTracker: boolean): OsvAffected {
  const result: OsvAffected = { statements: [], cves: new Map(), binaries: [], unsupported: [] };
  for (const entry of asObjects(record.affected)) {
    const ecosystem = asText(asObject(entry.package).ecosystem);
    const product = asText(asObject(entry.package).name);
    if (ecosystem === "" || product === "") continue;
    const streams = streamsOf(ecosystem);
    if (streams.length === 0) result.unsupported.push(ecosystem);
    for (const stream of streams) {
      const isDistro = stream.space.includes(":");
      if (isDistro && isDebugPackage(product)) continue;
      const source = !isDistro ? "osv" : isTracker ? "tracker" : "erratum";
      const statement: Statement = {
        source,
        vendor: "",
        product,
        ...inStream(stream),
        ...versionsOf(entry, { isDistro }),
      };
      if (isDistro) Object.assign(statement, remarksOn(statement, entry, record));
      result.statements.push(...stream.space.includes("SUSE") ? byBinary(statement, entry) : [statement]);
      const cves = asObjects(asObject(asObject(entry.database_specific).cves_map).cves)
        .flatMap(({ id }) => parseCveId(asText(id)) ?? []);
      if (cves.length > 0) result.cves.set(statement, [...new Set(cves)].sort());
      result.binaries.push(...ubuntuBinaries(entry, statement));
    }
  }
  const all = result.statements.length > 1 && result.cves.size === 0
    ? withoutRepeats(result.statements)
    : result.statements;
  result.statements = all.filter((statement) => !isFixedInUbuntuPro(statement, all));
  return result;
}

const streams = new Map<string, Stream[]>();

function streamsOf(ecosystem: string): Stream[] {
  if (!streams.has(ecosystem)) {
    const space = ecosystemNamed(ecosystem.split(":")[0]!)?.name;
    streams.set(ecosystem, space ? [{ space }] : streamsNamed(ecosystem));
  }
  return streams.get(ecosystem)!;
}

/** What a distribution says besides versions. Ubuntu may rate one package apart from the record's others. */
function remarksOn(statement: Statement, entry: Loose, record: Loose): Partial<Statement> {
  const { urgency, availability, ubuntu_priority } = asObject(entry.ecosystem_specific);
  if (urgency) return urgencyOf(urgency);
  const title = asText(record.summary);
  const priority = [...asObjects(entry.severity), ...asObjects(record.severity)].map(({ score }) => asText(score))
    .find((score) => /^[a-z]+$/i.test(score));
  return {
    rating: asText(ubuntu_priority) || (priority ?? RATING_IN_TITLE.exec(title)?.[0]),
    note: asText(availability).includes("Ubuntu Pro") ? "The fix needs Ubuntu Pro" : statement.note,
    modules: fixOf(statement)?.includes(".module") ? title.match(MODULE_IN_TITLE) ?? undefined : undefined,
  };
}

/** These have been written both as `{binary_name, binary_version}` and as `{name: version}`. */
function listedBinaries(entry: Loose): [name: string, version: string][] {
  return asObjects(asObject(entry.ecosystem_specific).binaries)
    .flatMap((binary) =>
      "binary_name" in binary ? [[binary.binary_name, binary.binary_version]] : Object.entries(binary)
    )
    .map(([name, version]): [string, string] => [asText(name), asText(version)]).filter(([name]) => name !== "");
}

/** SUSE's source names differ from product to product, and one source may have two lines with binaries of their own. */
function byBinary(statement: Statement, entry: Loose): Statement[] {
  const binaries = listedBinaries(entry).filter(([name, version]) => version !== "" && !isDebugPackage(name));
  const built = binaries.map(([product, version]): Statement => (
    { ...statement, product, timelines: [[["introduced", "0"], ["fixed", version]]] }
  ));
  return binaries.some(([name]) => name === statement.product) ? built : [statement, ...built];
}

function ubuntuBinaries(entry: Loose, statement: Statement): BinaryPackage[] {
  const { space: distro, product: source } = statement;
  // RISC-V's kernels have the same names as everyone else's.
  if (!distro.startsWith("Ubuntu:") || source.startsWith("linux-riscv")) return [];
  const [fix, versions] = [fixOf(statement), asTexts(entry.versions)];
  return listedBinaries(entry).filter(([name]) => !NEVER_INSTALLED.test(name)).map(([name, version]) => {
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
