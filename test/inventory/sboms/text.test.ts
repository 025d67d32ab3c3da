import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { readInventory } from "../../../src/inventory/mod.ts";
import { expectReadOrRefused } from "../fuzz.ts";
import { read } from "../support.ts";

const CPE = "cpe:2.3:a:a:a:1.10:*:*:*:*:*:*:*";
const PURL = "pkg:deb/debian/a@1.10?arch=all&upstream=b";

const XML = `<?xml version="1.0"?><!-- <project> -->
<c:bom xmlns:c="http://cyclonedx.org/schema/bom/1.5">
  <c:metadata>
    <c:tools><c:components><c:component><c:name>tool</c:name></c:component></c:components></c:tools>
    <c:component type="container"><c:name>web</c:name></c:component>
  </c:metadata>
  <c:components>
    <c:component type="operating-system"><c:name>debian</c:name><c:version>12</c:version><c:components>
      <c:component type="library" bom-ref="ref">
        <c:licenses><c:license><c:name>MIT</c:name></c:license></c:licenses>
        <c:name><![CDATA[a]]></c:name><c:version> 1.10 </c:version>
        <c:cpe>${CPE}</c:cpe><c:purl>${PURL.replace("&", "&amp;")}</c:purl>
      </c:component>
    </c:components></c:component>
  </c:components>
</c:bom>`;

const TAG_VALUE = `# A comment
SPDXVersion: SPDX-2.3
DocumentName: web
PackageName: debian
PackageVersion: 12
PrimaryPackagePurpose: OPERATING-SYSTEM

PackageName: a
SPDXID: ref
PackageComment: <text>Built from
PackageName: quoted
</text>
PackageVersion: 1.10
ExternalRef: SECURITY cpe23Type ${CPE}
ExternalRef: PACKAGE_MANAGER purl ${PURL}
FileName: ./a
SPDXID: file
`;

const YAML = `name: web
packages:
- {name: debian, versionInfo: 12, primaryPackagePurpose: OPERATING_SYSTEM, externalRefs: null}
- name: &name a
  SPDXID: ref
  summary: *name
  versionInfo: 1.10
  externalRefs:
  - {referenceType: cpe23Type, referenceLocator: "${CPE}"}
  - {referenceType: purl, referenceLocator: "${PURL}"}
spdxVersion: SPDX-2.3
`;

test.each([["CycloneDX XML", XML], ["SPDX tag-value", TAG_VALUE], ["SPDX YAML", YAML]])(
  "%s gives all that JSON does",
  async (_, text) => {
    for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")]) {
      expect(await readInventory(bytes)).toMatchObject({
        os: { name: "debian", version: "12" },
        subject: { name: "web" },
        packages: [{
          product: "a",
          version: "1.10",
          distro: "debian-12",
          source: "b",
          purls: [PURL],
          cpes: [CPE],
          bomRefs: ["ref"],
        }],
      });
    }
  },
);

test.each([
  ["never expanded", '<!DOCTYPE bom [<!ENTITY a "b">]><bom>&a;</bom>'],
  ["never expanded", '<!DOCTYPE bom [<!ENTITY a SYSTEM "secret.txt">]><bom>&a;</bom>'],
  ["not valid XML", XML.slice(0, -20)],
  ["levels of XML", `<bom>${"<a>".repeat(1000)}`],
  ["never ends", TAG_VALUE.replace("</text>", "")],
  ['Line 3, "DocumentName web"', TAG_VALUE.replace("Name:", "Name")],
  ["not valid YAML", YAML.replace("}", "")],
])("a file is refused with the cause: %s", async (cause, text) => {
  await expect(read(text)).rejects.toThrow(cause);
});

test("a damaged one is read or refused", () => expectReadOrRefused([XML, TAG_VALUE, YAML].map((text) => ["", text])));
