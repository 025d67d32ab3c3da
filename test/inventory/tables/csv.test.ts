import { Buffer } from "node:buffer";
import fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../support.ts";

const EXPECTED = [{ vendor: "npm", product: "lodash", version: "4.17.20" }, {
  vendor: "Acme, Inc",
  product: "Café",
  version: "1.10",
}];

test.each([
  ["commas", 'vendor,product,version\nnpm,lodash,4.17.20\n"Acme, Inc",Café,1.10'],
  ["a BOM and semicolons", "\ufeffVendor;Product;Version\r\nnpm;lodash;4.17.20\r\nAcme, Inc;Café;1.10\r\n"],
  ["tabs and old line ends", "vendor\tproduct\tversion\rnpm\tlodash\t4.17.20\rAcme, Inc\tCafé\t1.10\r"],
  [
    "titles and empty rows",
    'sep=;\n"Stock, 19" racks;;\n;;\nvendor;product;version\n\nnpm;lodash;4.17.20\n;;\nAcme, Inc;Café;1.10\n;;\n',
  ],
  [
    "other headings, order and columns",
    'Name;Installed Version;Latest version;Software name;Publisher;Note\npc1;4.17.20;5;lodash;npm;"a\nb"\npc2;1.10;2;Café;Acme, Inc',
  ],
  ["padding", 'vendor, product, version\n npm ,\u00a0lodash\u200b, 4.17.20 \n "Acme, Inc", Café, 1.10,,'],
  ["cells marked as text", `vendor;product;version\nnpm;lodash;'4.17.20\nAcme, Inc;Café;"=""1.10"""`],
  ["a repeated header", "vendor;product;version\nnpm;lodash;4.17.20\nvendor;product;version\nAcme, Inc;Café;1.10"],
])("a CSV file with %s reads the same", async (_, text) => {
  expect(await read(text)).toEqual({ components: EXPECTED, warnings: [] });
});

test.each([
  "1-Feb",
  "Jan-02",
  "01. Mrz",
  "1/2/2003",
  "01.02.2003",
  "2003-01-02",
  "2003-01-02 00:00:00",
  "37623",
  "2.02E+07",
  "1,1",
  "1.1000000000000001",
  "#VALUE!",
])(
  "the version %s, which a spreadsheet made, is not used and its line is named",
  async (version) => {
    const { components, warnings } = await read(`Title\nproduct;version\n\na;${version}`);
    expect(components).toEqual([{ vendor: "", product: "a" }]);
    expect(warnings).toEqual([expect.stringContaining(`"${version}" on line 4`)]);
  },
);

test.each([["'2003-01-02", "2003-01-02"], ["1.2.2003", "1.2.2003"], ["19045", "19045"], ["1.0.2e", "1.0.2e"]])(
  "the version %s is kept",
  async (cell, version) => {
    expect(await read(`product,version\na,${cell}`)).toEqual({
      components: [{ vendor: "", product: "a", version }],
      warnings: [],
    });
  },
);

test("a version that may have lost its last zero is doubted, unless another kept one", async () => {
  expect((await read("product,version\na,1.1")).warnings).toEqual([expect.stringContaining('"1.1" on line 2')]);
  expect((await read("product,version\na,1.1\nb,2.10")).warnings).toEqual([]);
});

test("a purl is enough, and a row with no name still counts", async () => {
  expect((await read("purl,version\npkg:npm/a@1.0.0,\n,3")).components).toEqual([
    { vendor: "npm", product: "a", version: "1.0.0", purl: "pkg:npm/a@1.0.0" },
    { vendor: "", product: "(no name on line 3)", version: "3" },
  ]);
});

test.each([
  ["vendor,product,version\nAcme, Inc,a,1.0", "Line 2 has more cells"],
  ['product,version\na,1\n"b,2\nc,3', "after line 2"],
  ['product,version\n"a,1\nb",2', "several lines"],
  ["product,version,Version\na,1,2", 'Two columns are headed "version"'],
  ["vendor,product\nnpm,a", "lacks a header row"],
  ["npm,lodash,4.17.20\nnpm,purl,1.0.0\nnpm,a,1.0.0", "lacks a header row"],
])("%j is refused: %s", async (text, cause) => {
  await expect(read(text)).rejects.toThrow(cause);
});

const GERMAN = "Name;Version;Publisher\r\nDrucker® Pro;4.2.7;Grünfeld GmbH\r\n";

test.each([
  ["Windows-1252", Buffer.from(GERMAN, "latin1")],
  ["UTF-16", Buffer.from(`\ufeff${GERMAN}`, "utf16le")],
  ["UTF-16, big end first", Buffer.from(`\ufeff${GERMAN}`, "utf16le").swap16()],
  ["UTF-8", Buffer.from(GERMAN)],
])("a file in %s keeps its letters", async (_, bytes) => {
  expect((await read(bytes)).components).toEqual([{
    vendor: "Grünfeld GmbH",
    product: "Drucker® Pro",
    version: "4.2.7",
  }]);
});

test.each(["utf8", "latin1"])("one letter in %s, far down a long file, is read too", async (encoding) => {
  const { components } = await read(
    Buffer.from(`product,version\n${"plain,1.0.0\n".repeat(30_000)}Café,2.0.0\n`, encoding),
  );
  expect(components[1].product).toBe("Café");
});

const FIREFOX = { vendor: "Mozilla", product: "Firefox", version: "128.0.3", hosts: ["PC-1"] };

test.each([
  ["ConfigMgr", "Netbios_Name0,ARPDisplayName0,ProductVersion0,Publisher0\nPC-1,Firefox,128.0.3,Mozilla"],
  ["ConfigMgr's views", "Name0,DisplayName0,Version0,Publisher0,Distro\nPC-1,Firefox,128.0.3,Mozilla,NULL"],
  [
    "Intune",
    "ApplicationKey,ApplicationName,ApplicationPublisher,ApplicationShortVersion,ApplicationVersion,DeviceName,OSVersion\n" +
    "0a,Firefox,Mozilla,128,128.0.3,PC-1,10.0.19045.1",
  ],
  ["Lansweeper", "AssetName;Manufacturer;Model;Software;Version;SoftwarePublisher\nPC-1;HP;Z2;Firefox;128.0.3;Mozilla"],
  [
    "PowerShell",
    '#TYPE Selected\n"PSComputerName","DisplayName","DisplayVersion","Version","Publisher"\nPC-1,Firefox,128.0.3,2147,Mozilla',
  ],
  ["a list of devices", "Name,Manufacturer,Model,Firmware\nPC-1,Mozilla,Firefox,128.0.3"],
])("the headings of %s are known", async (_, text) => {
  expect(await read(text)).toEqual({ components: [FIREFOX], warnings: [] });
});

test("a computer's maker is not its software's vendor", async () => {
  const { components } = await read("Manufacturer,Model,Software,Version\nHP,Z2,Firefox,128.0.3");
  expect(components).toEqual([{ vendor: "", product: "Firefox", version: "128.0.3" }]);
});

test("a component on several hosts is one, and only a row said twice is a repeat", async () => {
  expect(await read("host,product,version\na,x,1.0.0\nb,x,1.0.0\nb,x,1.0.0")).toEqual({
    components: [{ vendor: "", product: "x", version: "1.0.0", hosts: ["a", "b"] }],
    warnings: [expect.stringContaining("1 of 3")],
  });
});

const versionsOf = async (text, options?) => (await read(text, options)).components.map(({ version }) => version);

test("a second header may order its columns anew", async () => {
  expect(await versionsOf("product,version,latest\na,1.0.0,2.0.0\nproduct,latest,version\nb,4.0.0,3.0.0"))
    .toEqual(["1.0.0", "3.0.0"]);
  await expect(read("vendor,product,version\nx,a,1.0.0\nvendor,product,price\nx,b,4")).rejects.toThrow(
    "Line 3 is a second header",
  );
});

test("two columns that could be the version are refused where they differ, until one is named", async () => {
  const text = "Product,Version,Current Version\na,1.0.0,1.0.0\nb,2.0.0,3.0.0";
  await expect(read(text)).rejects.toThrow(/on line 3 they differ.*--column version="Version"/);
  expect(await versionsOf(text, { column: ["version=version"] })).toEqual(["1.0.0", "2.0.0"]);
  expect(await versionsOf(text, { column: ["version=3"] })).toEqual(["1.0.0", "3.0.0"]);
  await expect(read(text, { column: ["version=Build"] })).rejects.toThrow('among them "Build"');
});

test("headings that we don't know can be named", async () => {
  const bytes = Buffer.from("Bestand\nTitel;Größe\na;1.0.0", "latin1");
  expect(await versionsOf(bytes, { column: ["product=Titel", "version=Größe"] })).toEqual(["1.0.0"]);
});

test("quotes that swallow rows are refused, until the user says what is meant", async () => {
  const text = 'product,version,notes\na,1.0.0,"old, keep\nb,2.0.0,kiosk\nc,3.0.0,rack 19"';
  await expect(read(text)).rejects.toThrow(/up to line 4.*--multiline split/);
  expect(await versionsOf(text, { multiline: "split" })).toEqual(["1.0.0", "2.0.0", "3.0.0"]);
  expect(await versionsOf(text, { multiline: "keep" })).toEqual(["1.0.0"]);
});

test("whatever the separator, line end, title and quoting, every row is read as written", async () => {
  const name = fc.stringMatching(/^x[a-zé,;|" ]{0,8}z$/).filter((text) => !text.includes("  "));
  const names = fc.uniqueArray(name, { minLength: 1, maxLength: 5 });
  const form = [
    fc.constantFrom(",", ";", "\t", "|"),
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.constantFrom([], ['Stock "19', ""]),
  ];
  const property = fc.asyncProperty(names, ...form, async (products, separator, end, titles) => {
    const rows = [["Version", "Product"], ...products.map((product) => ["1.2.3", product])];
    const lines = rows.map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(separator));
    expect((await read([...titles, ...lines].join(end))).components.map(({ product }) => product)).toEqual(products);
  });
  await fc.assert(property, { seed: 3, numRuns: 150 });
});
