/** Red Hat's and SUSE's CSAF documents: what they say of rpm packages, unfixed flaws included. */
import type { Advisory, SourceInfo, Statement } from "../../model/mod.ts";
import { parsePurl } from "../../naming/mod.ts";
import { type CsafDocument, type CsafProduct, type CsafVulnerability, isCsaf, readCsaf } from "../csaf/document.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { inStream, isDebugPackage, redHatStreams, type Stream, streamsNamed, withoutRepeats } from "./linux_streams.ts";
import { RED_HAT, severityOfWord, SUSE } from "./osv_databases.ts";
import { binariesAmong, type Entry, type Rpm, withoutRestatedBinaries } from "./rpm_sources.ts";

const RED_HAT_CPE = /^cpe:\/[ao]:redhat:(.*)/;
const ERRATUM_IN_URL = /RH[SBE]A-\d+:\d+/;
/** As SUSE names a build: `bind-9.9.4P2-0.6.1.i586`. */
const SUSE_BUILD = /^(.+)-([^-]+-\d[^-]*?)(?:\.(?:x86_64|aarch64|noarch|i[3-6]86|ia64|ppc\w*|s390x?|armv7hl))?$/;
/** A whole module's build, `3.9-8060020240916062113.6a631399`, which is no version of any package in it. */
const MODULE_BUILD = /-\d{18,}\.[0-9a-f]{8}$/;
/** Red Hat's reasons, where they are not its own words in lower case. "Affected" gives no reason. */
const FIX_STATES: Record<string, string> = { "fix deferred": "deferred", "affected": "" };
const MAX_FIX_STATE = 40;

function rpmCsaf(source: SourceInfo, host: string): SourceFormat {
  const publisher = new RegExp(String.raw`"namespace"\s*:\s*"https://www\.${host}\.com/?"`);
  return {
    source,
    oneRecordPerFile: true,
    isDocument: true,
    detect: (file) => isCsaf(file) && publisher.test(file.head),
    async read(file, sink): Promise<void> {
      const document = readCsaf(await file.json());
      if (document.vulnerabilities.length === 0) sink.skip("no CVE id", document.id);
      for (const vulnerability of document.vulnerabilities) readVulnerability(vulnerability, document, sink);
    },
  };
}

export const redHatVex = rpmCsaf({ ...RED_HAT, id: "redhat-vex", title: "Red Hat VEX" }, "redhat");
export const suseVex = rpmCsaf({ ...SUSE, id: "suse-vex", title: "SUSE VEX" }, "suse");

function readVulnerability(vulnerability: CsafVulnerability, document: CsafDocument, sink: Sink): void {
  const { cve, status, description } = vulnerability;
  if (!cve) return sink.skip("no CVE id", document.id);
  const lost = Object.values(status).flat().find((id) => !document.products.has(id));
  if (lost) sink.unreadable("a product that its tree lacks", `${cve}: ${lost}`);
  const isVex = document.id.toUpperCase() === cve;
  const entriesOf = entryReader(document);
  const remarks = remarksByProduct(vulnerability);
  const state = ({ id, rpm: { name, module }, stream }: Entry, versions: Partial<Statement>): Statement => ({
    source: isVex ? "tracker" : "erratum",
    vendor: "",
    product: name,
    ...inStream(stream),
    modules: module === undefined ? undefined : [module],
    rating: remarks.rating.get(id) ?? remarks.rating.get("") ?? (document.severity || undefined),
    ...versions,
  });

  const fixes = [...status.fixed, ...status.recommended].flatMap(entriesOf);
  // SUSE's `first_fixed` is some recent build with the fix, and often later than the one that it recommends.
  const packageOf = ({ stream, rpm }: Entry): string => `${stream.space}|${rpm.name}`;
  const withFix = new Set(status.first_fixed.length > 0 ? fixes.map(packageOf) : []);
  fixes.push(...status.first_fixed.flatMap(entriesOf).filter((entry) => !withFix.has(packageOf(entry))));
  const fixed = fixes.map((entry) =>
    state(entry, {
      ...entry.rpm.version === "" || MODULE_BUILD.test(entry.rpm.version)
        ? { words: ["a build of its module"] }
        : { ranges: [{ fixed: entry.rpm.version }] },
      advisory: isVex ? remarks.erratum.get(entry.id) : document.id,
    })
  );
  const [affected, unsure] = [status.known_affected.flatMap(entriesOf), status.under_investigation.flatMap(entriesOf)];
  const open = [
    ...affected
      .map((entry) => state(entry, { ranges: [{}], note: undefined, fix_state: remarks.fixState.get(entry.id) })),
    ...unsure.map((entry) => state(entry, { unsure: [{}], note: undefined })),
  ];
  // Silence says the same, except of a binary whose source is affected. One with a version was only shipped alongside.
  const spaces = new Set(open.map(({ space }) => space));
  const named = new Set([...fixed, ...open].map(({ space, product }) => `${space}|${product}`));
  const spared = (spaces.size > 0 ? status.known_not_affected : []).flatMap(entriesOf).filter((entry) => {
    const { rpm: { name, version, isSource, module }, stream: { space, stream } } = entry;
    return !version && !isSource && !module && !stream && spaces.has(space) && !named.has(`${space}|${name}`);
  }).map((entry) => state(entry, { note: undefined, rating: undefined }));

  const binaries = binariesAmong([...fixes, ...affected, ...unsure]);
  const statements = withoutRepeats([...fixed, ...open, ...spared]);
  const data: Advisory = { id: cve, statements: isVex ? withoutRestatedBinaries(statements, binaries) : statements };
  const createsRecord = data.statements.length > 0;
  if (createsRecord) {
    data.binaries = binaries;
    data.description = description;
    if (isVex) data.details = { cvss: null, severity: severityOfWord(document.severity) ?? "NONE" };
  }
  const id = `${document.publisher.namespace} ${document.id} ${cve}`;
  // One that says nothing of a release still replaces its older copies.
  sink.add({
    kind: "advisory",
    id,
    modified: document.modified,
    cves: createsRecord ? [cve] : [],
    createsRecord,
    data,
  });
}

/** A document pairs a few streams with a few packages thousands of times, so each is read once. */
function entryReader({ products }: CsafDocument): (id: string) => Entry[] {
  const [streamsOf, rpms] = [new Map<CsafProduct, Stream[]>(), new Map<CsafProduct, Rpm | undefined>()];
  return (id) => {
    const { host, part } = products.get(id)?.relationship ?? {};
    if (!host || !part) return [];
    const redHat = RED_HAT_CPE.exec(host.cpe)?.[1];
    if (!streamsOf.has(host)) {
      streamsOf.set(host, redHat === undefined ? streamsNamed(host.name) : redHatStreams(redHat));
    }
    const streams = streamsOf.get(host)!;
    if (streams.length > 0 && !rpms.has(part)) {
      const rpm = redHat === undefined ? suseRpm(part) : redHatRpm(part);
      // A Flatpak carries copies of packages, which the system's own don't share.
      rpms.set(part, !rpm || isDebugPackage(rpm.name) || rpm.module?.endsWith(":flatpak") ? undefined : rpm);
    }
    const rpm = rpms.get(part);
    return rpm ? streams.map((stream) => ({ id, rpm, stream })) : [];
  };
}

function redHatRpm(part: CsafProduct): Rpm | undefined {
  if (part.purl === "") {
    // Older documents have only a name, such as `postgresql:15/postgresql`. That of an image has no colon.
    const [, module, name] = /^(?:([^:/]+:[^:/]+)\/)?([^:/]+)$/.exec(part.name) ?? [];
    return name === undefined ? undefined : { name, version: "", module };
  }
  const purl = parsePurl(part.purl);
  if (purl?.type !== "rpm") return undefined;
  const { name, namespace, version, qualifiers: { epoch = "0", arch, rpmmod, upstream } } = purl;
  const module = (rpmmod ?? namespace.split("/")[1])?.split(":", 2).join(":");
  return {
    name,
    version: version && `${epoch}:${version.replace(/^\d+:/, "")}`,
    module,
    isSource: arch === "src",
    source: upstream,
  };
}

function suseRpm({ name }: CsafProduct): Rpm {
  const build = SUSE_BUILD.exec(name);
  // The name of `libpng16-16` or `ImageMagick-config-6-upstream` has hyphens too, but no release with a dot.
  return build && /-\d[^-]*\./.test(build[2]!) ? { name: build[1]!, version: build[2]! } : { name, version: "" };
}

/** By product id. The rating of every product has the key `""`. */
function remarksByProduct(
  { remediations, threats }: CsafVulnerability,
): Record<"rating" | "erratum" | "fixState", Map<string, string>> {
  const remarks = { rating: new Map(), erratum: new Map(), fixState: new Map() };
  for (const { category, details, productIds } of threats) {
    if (category !== "impact") continue;
    for (const id of productIds.length > 0 ? productIds : [""]) remarks.rating.set(id, details);
  }
  for (const { category, details, url, productIds } of remediations) {
    const erratum = category === "vendor_fix" ? ERRATUM_IN_URL.exec(url)?.[0] : undefined;
    const hasNoFix = category === "no_fix_planned" || category === "none_available";
    const reason = details.length > MAX_FIX_STATE ? category.replaceAll("_", " ") : details.toLowerCase();
    const fixState = hasNoFix && (Object.hasOwn(FIX_STATES, reason) ? FIX_STATES[reason] : reason);
    for (const id of productIds) {
      if (erratum) remarks.erratum.set(id, erratum);
      if (fixState) remarks.fixState.set(id, fixState);
    }
  }
  return remarks;
}
