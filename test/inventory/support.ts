import { Buffer } from "node:buffer";
import { readInventory } from "../../src/inventory/mod.ts";
import { warningText } from "../../src/model/mod.ts";
import { zip } from "../support/targets.ts";

/** An inventory as a server would be sent it, with its warnings in words. */
export function asListed({ packages, warnings }) {
  return { components: packages.map(({ listed }) => listed), warnings: warnings.map(warningText) };
}

export async function read(content, options?) {
  return asListed(await readInventory(Buffer.from(content), options));
}

export function readDocument(document) {
  return readInventory(Buffer.from(JSON.stringify(document)));
}

/** Each package's purl, unescaped, or its name where it has none. */
export function purlsIn({ packages }) {
  return packages.map(({ purls, product }) => decodeURIComponent(purls[0] ?? product).replace(/^pkg:/, "")).sort();
}

export async function purlsOf(content, options?) {
  return purlsIn(await readInventory(Buffer.from(content), options));
}

/** A workbook of sheets, each given as the XML of its rows, and of further parts. */
export function workbook(sheets, parts = {}) {
  const each = (line) => Object.keys(sheets).map(line).join("");
  const files = {
    "xl/workbook.xml": `<workbook><sheets>${
      each((name, n) => `<sheet name="${name}" r:id="r${n}"/>`)
    }</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${
      each((_, n) => `<Relationship Id="r${n}" Target="worksheets/${n}.xml"/>`)
    }</Relationships>`,
    ...Object.fromEntries(
      Object.values(sheets).map((
        rows,
        n,
      ) => [`xl/worksheets/${n}.xml`, `<worksheet><sheetData>${rows}</sheetData></worksheet>`]),
    ),
    ...parts,
  };
  return zip(files);
}

export function row(...cells) {
  return `<row>${cells.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("")}</row>`;
}
