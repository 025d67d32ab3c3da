/** Makers of small files as Microsoft, CSAF publishers and endoflife.date write them. */
import { cve } from "./advisories.ts";

/** A fix is `product|KB number|build`, and may end in `|sub-type`. `month` is written as in `2024-Mar`. */
export function cvrfFile(month: string, flaws: Record<number, string[]>, { revised = "2024-12-20" } = {}): string {
  const products = [...new Set(Object.values(flaws).flat().map((fix) => fix.split("|")[0]!))];
  const id = (fix: string) => `<vuln:ProductID>${products.indexOf(fix.split("|")[0]!)}</vuln:ProductID>`;
  const remediation = (fix: string) => {
    const [, kb, build, subType = "Security Update"] = fix.split("|");
    return kb === undefined
      ? ""
      : `<vuln:Remediation Type="Vendor Fix"><vuln:Description>${kb}</vuln:Description>${id(fix)}
      <vuln:SubType>${subType}</vuln:SubType><vuln:FixedBuild>${build}</vuln:FixedBuild></vuln:Remediation>`;
  };
  const vulnerability = ([number, fixes]: [string, string[]]) =>
    `<vuln:Vulnerability><vuln:Title>Flaw ${number}</vuln:Title><vuln:CVE>${
      number === "0" ? "none" : cve(Number(number))
    }</vuln:CVE>
      <vuln:ProductStatuses><vuln:Status Type="Known Affected">${
      fixes.map(id).join("")
    }</vuln:Status></vuln:ProductStatuses>
      <vuln:CVSSScoreSets><vuln:ScoreSet><vuln:BaseScore>7.8</vuln:BaseScore></vuln:ScoreSet></vuln:CVSSScoreSets>
      <vuln:Remediations>${fixes.map(remediation).join("")}</vuln:Remediations></vuln:Vulnerability>`;
  return `<cvrf:cvrfdoc xmlns:cvrf="urn:cvrf" xmlns:prod="urn:prod" xmlns:vuln="urn:vuln">
    <cvrf:DocumentPublisher><cvrf:IssuingAuthority>Microsoft</cvrf:IssuingAuthority></cvrf:DocumentPublisher>
    <cvrf:DocumentTracking><cvrf:Identification><cvrf:ID>${month}</cvrf:ID></cvrf:Identification>
      <cvrf:CurrentReleaseDate>${revised}T07:00:00</cvrf:CurrentReleaseDate></cvrf:DocumentTracking>
    <prod:ProductTree>${
    products.map((name, at) => `<prod:FullProductName ProductID="${at}">${name}</prod:FullProductName>`).join("")
  }</prod:ProductTree>
    ${Object.entries(flaws).map(vulnerability).join("\n")}</cvrf:cvrfdoc>`;
}

/** A product is `name|versions`, and may end in `|status`. Each remediation is a vendor's fix for all of them. */
export function csafFile(number: number, vendor: string, products: string[], remediations: string[] = []) {
  const product_status: Record<string, string[]> = {};
  const branches = products.map((text, at) => {
    const [name, versions, status = "known_affected"] = text.split(/(?<! )\|(?! )/);
    (product_status[status] ??= []).push(`P${at}`);
    const product = { name: `${vendor} ${name}`, product_id: `P${at}` };
    return {
      category: "product_name",
      name,
      branches: [{ category: "product_version_range", name: versions, product }],
    };
  });
  const product_ids = Object.values(product_status).flat();
  return {
    document: {
      csaf_version: "2.0",
      title: `Advisory ${number}`,
      publisher: { name: "Plant CERT", namespace: "https://cert.example" },
      tracking: { id: `PLANT-${number}`, current_release_date: "2024-03-01T00:00:00Z" },
    },
    product_tree: { branches: [{ category: "vendor", name: vendor, branches }] },
    vulnerabilities: [{
      cve: cve(number),
      product_status,
      remediations: remediations.map((details) => ({ category: "vendor_fix", details, product_ids })),
      scores: [{ cvss_v3: { version: "3.1", baseScore: 9.8 } }],
    }],
  };
}

/** A cycle is `name|end|latest`, where the end is a date, `true` or `false`. */
export function lifecycleFile(products: { name: string; label: string; ids?: string[]; cycles: string[] }[]) {
  const result = products.map(({ name, label, ids = [], cycles }) => ({
    name,
    label,
    identifiers: ids.map((id) => ({ type: id.startsWith("pkg:") ? "purl" : "cpe", id })),
    releases: cycles.map((cycle) => cycle.split("|")).map(([name, end, latest]) => ({
      name,
      isEol: end === "true",
      eolFrom: /^\d/.test(end!) ? end : null,
      latest: latest ? { name: latest } : null,
    })),
  }));
  return { schema_version: "1.2.0", generated_at: "2024-12-01T00:00:00+00:00", total: result.length, result };
}
