/** Microsoft's monthly security updates. */
import { isoTime } from "../../base/mod.ts";
import { type Advisory, MICROSOFT, parseCveId, severityOf, type SourceInfo } from "../../model/mod.ts";
import { WINDOWS_BUILDS, windowsBuildAlias } from "../../naming/mod.ts";
import { readCwes } from "../cve/parts.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { Updates } from "./builds.ts";
import { type CvrfVulnerability, readCvrf } from "./cvrf.ts";
import { monthOf, monthsPublishedBy } from "./months.ts";
import { productsOf } from "./products.ts";
import { type Month, statementsOf } from "./statements.ts";

export { FIRST_MONTH, MONTH_NAMES, monthsPublishedBy } from "./months.ts";

export const MSRC: SourceInfo = {
  id: "msrc",
  title: "Microsoft security updates",
  licence: "None stated; published openly",
  credit: "Microsoft Security Response Center",
  // Patch Tuesdays are at most five weeks apart.
  max_age_days: 40,
};

const cvrf: SourceFormat = {
  source: MSRC,
  detect: ({ head }) => /^\s*(?:<\?xml[^>]*>\s*)?<(?:\w+:)?cvrfdoc\b/.test(head) && /microsoft/i.test(head),
  async read(file, sink): Promise<void> {
    const document = await readCvrf(file);
    const released = monthOf(document.id);
    if (!released) throw new Error(`its id, "${document.id}", names no month`);
    const products = new Map([...document.products].map(([id, name]) => [id, productsOf(name)]));
    const month: Month = { released, products, updates: new Updates(document, products) };
    const modified = isoTime(document.modified);
    sink.dated(modified);
    for (const vulnerability of document.vulnerabilities) addVulnerability(vulnerability, { month, modified, sink });
    addNewWindowsBuilds(month, sink);

    // An extra document, such as `2017-May-B`, does not stand for its month.
    const isWhole = document.id.split("-").length === 2 && monthsPublishedBy(modified).includes(released);
    const data = { space: MICROSOFT, published: [], held: isWhole ? [released] : [] };
    sink.add({
      kind: "documents",
      id: `msrc ${document.id}`,
      modified,
      cves: [],
      createsRecord: false,
      isAboutFile: true,
      data,
    });
  },
};

/** The API's list of documents is not needed: there is one for each month. */
const index: SourceFormat = {
  source: MSRC,
  detect: ({ head }) => /^\s*\{\s*"@odata\.context"\s*:\s*"[^"]*#Updates"/.test(head),
  read: (file, sink) => Promise.resolve(sink.skip("a list of documents, with no records", file.path)),
};

export const MICROSOFT_FORMATS = [cvrf, index];

function addVulnerability(
  vulnerability: CvrfVulnerability,
  { month, modified, sink }: { month: Month; modified: string; sink: Sink },
): void {
  const { title, cwes, scores, dates, affected } = vulnerability;
  const statements = statementsOf(vulnerability, month);
  if (affected.some((id) => !month.products.has(id)) && statements.length === 0) {
    return sink.unreadable("its products are not in the product tree", vulnerability.id);
  }
  if (statements.length === 0) return sink.skip("no product but Azure Linux's packages", vulnerability.id);
  const cve = parseCveId(vulnerability.id);
  const id = cve ?? /^ADV\d+$/.exec(vulnerability.id)?.[0];
  if (!id) return sink.unreadable("no CVE or advisory id", `${month.released}: ${vulnerability.id}`);

  const cvss = Math.max(0, ...scores.filter((score) => score <= 10)) || null;
  const rating = { cvss, severity: cvss === null ? "NONE" as const : severityOf(cvss, "3.1") };
  const data: Advisory = { id, statements };
  if (cve) {
    const url = `https://msrc.microsoft.com/update-guide/vulnerability/${cve}`;
    const times = dates.map(isoTime).filter(Boolean).sort();
    data.description = {
      text: title,
      published: times[0] ?? "",
      modified: times.at(-1) ?? "",
      scores: [],
      cwes: readCwes(cwes),
      references: [{ url, tags: ["vendor-advisory"] }],
    };
  }
  if (cvss !== null || !cve) data.details = cve ? rating : { summary: title, ...rating };
  const cves = cve ? [cve] : [];
  sink.add({ kind: "advisory", id: `msrc ${id} ${month.released}`, modified, cves, createsRecord: true, data });
}

/** So that a release of Windows that is newer than the appliance is known by its build. */
function addNewWindowsBuilds({ products, updates }: Month, sink: Sink): void {
  for (const { name, family } of [...products.values()].flat()) {
    const build = family === "windows" ? updates.windowsBuild(name) : undefined;
    if (build === undefined || name.startsWith("Windows RT")) continue;
    if (Object.values(WINDOWS_BUILDS.get(build) ?? {}).includes(name)) continue;
    const data = { vendor: "Microsoft", product: windowsBuildAlias(build), to_vendor: "Microsoft", to_product: name };
    sink.add({
      kind: "alias",
      id: `msrc ${build} ${name}`,
      modified: "",
      cves: [],
      createsRecord: false,
      isAboutFile: true,
      data,
    });
  }
}
