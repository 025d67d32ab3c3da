import { expect, test } from "vitest";
import { read, row, workbook } from "../support.ts";

const HEADER = row("Product", "Version");

test("cells are read from shared, rich and inline text, in the columns that they name", async () => {
  const strings = "<sst><si><t>Vendor</t></si><si><r><t>Caf</t></r><r><t>é</t></r><rPh><t>x</t></rPh></si></sst>";
  const rows = row("Stock") +
    '<row r="3"><c r="A3" t="s"><v>0</v></c><c r="AB3" t="str"><v>Product</v></c><c t="str"><v>Version</v></c></row>' +
    '<row r="4"><c r="AB4" t="s"><v>1</v></c><c r="AC4" t="inlineStr"><is><t>1.10</t></is></c></row>';
  expect(await read(workbook({ One: rows }, { "xl/sharedStrings.xml": strings })))
    .toEqual({ components: [{ vendor: "", product: "Café", version: "1.10" }], warnings: [] });
});

test("a version that became a date is not used, and one that became a number is doubted", async () => {
  const styles = '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="d\\.m\\.yy"/></numFmts>' +
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>';
  const numeric = (name, style, value) => row(name).replace("</row>", `<c s="${style}"><v>${value}</v></c></row>`);
  const sheet = HEADER + numeric("a", 1, 16447) + numeric("b", 0, "1.1000000000000001");
  const { components, warnings } = await read(workbook({ One: sheet }, { "xl/styles.xml": styles }));
  expect(components.map(({ version }) => version)).toEqual([undefined, "1.1"]);
  expect(warnings).toEqual([
    expect.stringMatching(/"1945-01-10.* on line 2/),
    expect.stringContaining('"1.1" on line 3'),
  ]);
});

test("every sheet with a header is read, and the others are named", async () => {
  const sheets = {
    Notes: row("hello"),
    One: HEADER + row("a", "1.0.0"),
    Two: row("Version", "Name") + row("2.0.0", "b"),
    Empty: "",
  };
  const { components, warnings } = await read(workbook(sheets));
  expect(components.map(({ product, version }) => `${product} ${version}`)).toEqual(["a 1.0.0", "b 2.0.0"]);
  expect(warnings).toEqual([expect.stringMatching(/: "Notes"\./)]);
});

test.each([
  ["No sheet has a header row", workbook({ One: row("hello") })],
  ["not valid XML", workbook({ One: `${HEADER}<row>` })],
  ["is missing", workbook({ One: HEADER }, { "xl/_rels/workbook.xml.rels": "<Relationships/>" })],
  ["truncated", workbook({ One: HEADER }).subarray(0, 300)],
])("a workbook is refused with the cause: %s", async (cause, bytes) => {
  await expect(read(bytes)).rejects.toThrow(cause);
});
