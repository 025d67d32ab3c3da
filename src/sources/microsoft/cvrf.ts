/** Streams a CVRF 1.1 document, and keeps what matching needs: about a twentieth of it. */
import { SaxesParser } from "saxes";
import type { InputFile } from "../format.ts";

export interface VendorFix {
  productIds: string[];
  /** The KB's number, or words such as `Release Notes`. */
  description: string;
  /** Such as `Security Update`, `Monthly Rollup` and `Security Hotpatch Update`. */
  subType: string;
  fixedBuild: string;
}

export interface CvrfVulnerability {
  /** A CVE id, or an advisory's such as `ADV220005`. */
  id: string;
  title: string;
  cwes: string[];
  scores: number[];
  /** The ids of the products that are known to be affected. */
  affected: string[];
  fixes: VendorFix[];
  /** The dates of its revisions. */
  dates: string[];
}

export interface CvrfDocument {
  /** Such as `2025-Mar`. */
  id: string;
  modified: string;
  /** Names by product id. */
  products: Map<string, string>;
  vulnerabilities: CvrfVulnerability[];
}

interface Element {
  name: string;
  attributes: Record<string, string>;
}

/** Throws if the XML is malformed or cut off. */
export async function readCvrf(file: InputFile): Promise<CvrfDocument> {
  const document: CvrfDocument = { id: "", modified: "", products: new Map(), vulnerabilities: [] };
  const open: Element[] = [];
  let text = "";
  const parser = new SaxesParser({ xmlns: false, position: false });
  parser.on("opentag", ({ name: qualified, attributes }) => {
    const name = qualified.slice(qualified.indexOf(":") + 1);
    open.push({ name, attributes });
    text = "";
    if (name === "Vulnerability") {
      document.vulnerabilities.push({ id: "", title: "", cwes: [], scores: [], affected: [], fixes: [], dates: [] });
    } else if (name === "Remediation" && attributes.Type === "Vendor Fix") {
      document.vulnerabilities.at(-1)?.fixes.push({ productIds: [], description: "", subType: "", fixedBuild: "" });
    }
  });
  parser.on("text", (more) => void (text += more));
  parser.on("cdata", (more) => void (text += more));
  parser.on("closetag", () => {
    const element = open.pop()!;
    if (open.length > 0) take(document, { element, parent: open.at(-1)!, text });
  });
  const decoder = new TextDecoder();
  for await (const chunk of file.chunks()) parser.write(decoder.decode(chunk, { stream: true }));
  if (open.length > 0) throw new Error("it is truncated");
  parser.close();
  return document;
}

function take(document: CvrfDocument, found: { element: Element; parent: Element; text: string }): void {
  const { element: { name, attributes }, parent } = found;
  // A slice would keep the whole chunk that it was cut from in memory.
  const text = (): string => structuredClone(found.text.trim());
  const vulnerability = document.vulnerabilities.at(-1);
  if (!vulnerability) {
    if (name === "FullProductName") document.products.set(attributes.ProductID ?? "", text());
    else if (name === "ID") document.id = text();
    else if (name === "CurrentReleaseDate") document.modified = text();
  } else if (parent.name === "Remediation" && parent.attributes.Type === "Vendor Fix") {
    const fix = vulnerability.fixes.at(-1)!;
    if (name === "ProductID") fix.productIds.push(found.text.trim());
    else if (name === "Description") fix.description = text();
    else if (name === "SubType") fix.subType = text();
    else if (name === "FixedBuild") fix.fixedBuild = text();
  } else if (parent.name === "Status") {
    if (parent.attributes.Type === "Known Affected") vulnerability.affected.push(found.text.trim());
  } else if (name === "CVE") vulnerability.id = text();
  else if (name === "Title") vulnerability.title = text();
  else if (name === "CWE") vulnerability.cwes.push(attributes.ID ?? "");
  else if (name === "BaseScore") vulnerability.scores.push(Number(found.text));
  else if (name === "Date") vulnerability.dates.push(text());
}
