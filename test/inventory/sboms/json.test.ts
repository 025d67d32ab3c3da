import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { asListed, purlsIn, purlsOf, readDocument } from "../support.ts";

const cyclonedx = (components, rest = {}) => ({ bomFormat: "CycloneDX", specVersion: "1.5", components, ...rest });
const spdx = (packages) => ({ spdxVersion: "SPDX-2.3", packages });
const purlRef = (referenceLocator) => ({
  referenceCategory: "PACKAGE_MANAGER",
  referenceType: "purl",
  referenceLocator,
});
const trivy = (facts) =>
  Object.entries(facts).map(([name, value]) => ({ name: `aquasecurity:trivy:Src${name}`, value }));
const products = async (document) => (await readDocument(document)).packages.map((component) => component.product);
const NGINX = "cpe:2.3:a:f5:nginx:1.18.0:*:*:*:*:*:*:*";

test.each([
  ["a scope", { name: "is", group: "@a", purl: "pkg:npm/%40a/is@1.0.0" }, {
    vendor: "npm",
    product: "@a/is",
    version: "1.0.0",
  }],
  ["a Maven group", { name: "b", purl: "pkg:maven/org.a/b@1.0?type=jar" }, { vendor: "maven", product: "org.a:b" }],
  [
    "the letter case of a Go module",
    { name: "example.com/Big/mod", purl: "pkg:golang/example.com/big/mod@v2.0.0+incompatible" },
    { product: "example.com/Big/mod", version: "v2.0.0+incompatible" },
  ],
  ["an epoch in a qualifier", { name: "a", purl: "pkg:deb/debian/a@2.1-1?epoch=1" }, { version: "1:2.1-1" }],
  ["an epoch beside the purl", { name: "a", version: "1:2.1-1", purl: "pkg:deb/debian/a@2.1-1" }, {
    version: "1:2.1-1",
  }],
  ["an epoch given twice", { name: "a", purl: "pkg:deb/debian/a@1%3A2.1-1?epoch=1" }, { version: "1:2.1-1" }],
  [
    "syft's source package",
    { name: "liba", purl: "pkg:deb/ubuntu/liba@1?upstream=a%402.0+dfsg-1&distro=ubuntu-20.04" },
    { vendor: "ubuntu", source: "a", sourceVersion: "2.0+dfsg-1", distro: "ubuntu-20.04" },
  ],
  [
    "trivy's source package",
    {
      name: "liba",
      purl: "pkg:deb/debian/liba@1",
      properties: trivy({ Name: "a", Epoch: "2", Version: "3", Release: "4" }),
    },
    { source: "a", sourceVersion: "2:3-4" },
  ],
  ["a source rpm", { name: "a-libs", purl: "pkg:rpm/rocky/a-libs@1-2.el9?upstream=a-b-1-2.el9.src.rpm" }, {
    source: "a-b",
  }],
  ["a bare release", { name: "musl", purl: "pkg:apk/alpine/musl@1.2-r0?distro=3.16.2" }, { distro: "alpine-3.16.2" }],
  ["a vendor", { name: "Widget", version: "2", supplier: { name: "Acme" }, purl: null }, {
    vendor: "Acme",
    product: "Widget",
  }],
  ["a purl that can't be read", { name: "a", version: "1", purl: "pkg:npm/%zz" }, {
    product: "a",
    purls: ["pkg:npm/%zz"],
  }],
  ["no name", { version: "1" }, { product: "(no name)" }],
])("a CycloneDX component is read with %s", async (_, listed, expected) => {
  expect((await readDocument(cyclonedx([listed]))).packages).toMatchObject([expected]);
});

test.each([
  ["pkg:npm/nginx@1.18.0", "purl", { kind: "library", ecosystem: "npm", name: "nginx" }],
  ["pkg:generic/nginx@1.18.0", "cpe", { kind: "product", vendor: "f5", name: "nginx" }],
  [undefined, "cpe", { kind: "product", vendor: "f5", name: "nginx" }],
])("beside the purl %s and a CPE, the %s names the package, and both are kept", async (purl, namedBy, key) => {
  const { packages } = await readDocument(cyclonedx([{ name: "nginx", purl, cpe: NGINX }]));
  expect(packages).toMatchObject([{ key, namedBy, purls: purl ? [purl] : [], cpes: [NGINX] }]);
});

test("a CycloneDX file keeps its subject, its system, and each copy's reference, CPE names and place", async () => {
  const copy = (n) => ({
    "bom-ref": `ref-${n}`,
    purl: `pkg:deb/debian/a@1?copy=${n}`,
    cpe: "cpe:/a:a:a",
    properties: [{ name: "syft:cpe23", value: `cpe:/a:v${n}:a` }, { name: "syft:location:0:path", value: `/p${n}` }],
    evidence: { occurrences: [{ location: "/both" }] },
  });
  const system = { type: "operating-system", name: "debian", version: "12.4" };
  const component = { "bom-ref": "root", type: "container", name: "web", version: "3" };
  expect(await readDocument(cyclonedx([system, copy(1), copy(2)], { metadata: { component } }))).toMatchObject({
    os: { name: "debian", version: "12.4" },
    subject: { type: "container", name: "web", version: "3", bomRef: "root" },
    packages: [{
      bomRefs: ["ref-1", "ref-2"],
      purls: ["pkg:deb/debian/a@1?copy=1", "pkg:deb/debian/a@1?copy=2"],
      cpes: ["cpe:/a:a:a", "cpe:/a:v1:a", "cpe:/a:v2:a"],
      locations: ["/both", "/p1", "/p2"],
    }],
  });
});

test("an SPDX file keeps what it describes, and each package's id and CPE names", async () => {
  const externalRefs = ["a", "b"].map((name) => ({ referenceType: "cpe22Type", referenceLocator: `cpe:/a:${name}:x` }));
  const relationships = [{ relationshipType: "DESCRIBES", relatedSpdxElement: "SPDXRef-x" }];
  expect(await readDocument({ ...spdx([{ SPDXID: "SPDXRef-x", name: "x", externalRefs }]), relationships }))
    .toMatchObject({
      subject: { name: "x", bomRef: "SPDXRef-x" },
      packages: [{ bomRefs: ["SPDXRef-x"], cpes: ["cpe:/a:a:x", "cpe:/a:b:x"] }],
    });
});

test("components are found inside components", async () => {
  let component = { name: "c0" };
  for (let depth = 1; depth < 200; depth++) component = { name: `c${depth}`, components: [component] };
  expect(await products(cyclonedx([component]))).toHaveLength(200);
});

test.each([
  [{ type: "application", name: "app", purl: "pkg:npm/app@1.0.0" }, ["app"]],
  [{ type: "container", name: "image", purl: "pkg:oci/image@sha256%3Aab", components: [{ name: "inner" }] }, ["inner"]],
  [{ type: "file", name: "/src" }, []],
])("the subject %j is scanned only if it is a package", async (component, expected) => {
  expect(await products(cyclonedx([], { metadata: { component } }))).toEqual(expected);
});

test("the operating system is the release of its packages, and a component where it has none", async () => {
  const system = { type: "operating-system", name: "debian", version: "12.4" };
  const { packages: components } = await readDocument(
    cyclonedx([system, { purl: "pkg:deb/debian/a@1" }, { purl: "pkg:gem/b@1" }]),
  );
  expect(components.map(({ product, distro }) => [product, distro])).toEqual([["a", "debian-12.4"], ["b", undefined]]);
  expect(await products(cyclonedx([system]))).toEqual(["debian"]);
});

test("with two operating systems, neither is taken for a package's release", async () => {
  const systems = ["11", "12"].map((version) => ({ type: "operating-system", name: "debian", version }));
  expect((await readDocument(cyclonedx([...systems, { purl: "pkg:deb/debian/a@1" }]))).packages.at(-1).distro)
    .toBeUndefined();
});

test("a Go program brings its standard library", async () => {
  const properties = [{ name: "syft:metadata:goCompiledVersion", value: "go1.17.10 X:boringcrypto" }];
  const { packages: components } = await readDocument(
    cyclonedx([{ purl: "pkg:golang/example.com/a@v1.0.0", properties }]),
  );
  expect(components[1]).toMatchObject({ vendor: "golang", product: "stdlib", version: "1.17.10" });
});

test("repeats and bare files are left out aloud", async () => {
  const listed = [{ purl: "pkg:npm/a@1?x=1" }, { purl: "pkg:npm/a@1?x=2" }, { type: "file", name: "/etc/hosts" }];
  const { components, warnings } = asListed(await readDocument(cyclonedx(listed)));
  expect(components).toHaveLength(1);
  expect(warnings).toEqual([expect.stringContaining('"/etc/hosts"'), expect.stringContaining("1 of 2")]);
});

test("packages of one name in two ecosystems stay apart", async () => {
  const { packages: components } = await readDocument(
    cyclonedx([{ purl: "pkg:npm/redis@3.0.0" }, { purl: "pkg:pypi/redis@3.0.0" }]),
  );
  expect(components.map((each) => each.listed.slug ?? each.product)).toEqual(["redis", "redis (pypi)"]);
});

test("SPDX packages are read by purl, by CPE or by name", async () => {
  const document = spdx([
    { name: "alpine", versionInfo: "3.16.2", primaryPackagePurpose: "OPERATING_SYSTEM" },
    { name: "libz", sourceInfo: "built package from: z 1.2-r3", externalRefs: [purlRef("pkg:alpine/libz@1.2-r3")] },
    { name: "nginx", externalRefs: [{ referenceType: "cpe23Type", referenceLocator: NGINX }] },
    { name: "Widget", versionInfo: "NOASSERTION", supplier: "Organization: Acme (mail@acme.example)" },
  ]);
  expect(asListed(await readDocument({ sbom: document })).components).toEqual([
    {
      vendor: "alpine",
      product: "libz",
      version: "1.2-r3",
      purl: "pkg:alpine/libz@1.2-r3",
      distro: "alpine-3.16.2",
      source: "z",
      source_version: "1.2-r3",
    },
    { vendor: "", product: "nginx", cpe: NGINX },
    { vendor: "Acme", product: "Widget" },
  ]);
});

test.each([
  [{ "@graph": {} }, "expected a list"],
  [{ predicateType: "https://slsa.dev/provenance/v1", predicate: {} }, "holds no SBOM"],
  [cyclonedx({}), "components: "],
  [cyclonedx([{ name: "a", components: [{ name: "b", version: 1.1 }] }]), "components[0].components[0].version"],
  [spdx(["a"]), "packages[0]"],
])("%j is refused, naming %s", async (document, cause) => {
  await expect(readDocument(document)).rejects.toThrow(cause);
});

test("a kernel typed as an operating system is scanned, and is no package's release", async () => {
  const kernel = { type: "operating-system", name: "Linux Kernel", version: "4.4.1" };
  const debian = { type: "operating-system", name: "debian", version: "12" };
  const read = async (...systems) =>
    (await readDocument(cyclonedx([...systems, { purl: "pkg:deb/debian/a@1" }]))).packages.map((
      each,
    ) => [each.product, each.distro]);
  expect(await read(kernel)).toEqual([["Linux Kernel", undefined], ["a", undefined]]);
  expect(await read(kernel, debian)).toEqual([["Linux Kernel", undefined], ["a", "debian-12"]]);
});

test("of two distributions, each is the release of its own packages", async () => {
  const systems = [["debian", "12"], ["alpine", "3.20"]].map(([name, version]) => ({
    type: "operating-system",
    name,
    version,
  }));
  const { packages } = await readDocument(
    cyclonedx([...systems, { purl: "pkg:deb/debian/a@1" }, { purl: "pkg:apk/b@1" }]),
  );
  expect(packages.map(({ distro }) => distro)).toEqual(["debian-12", "alpine-3.20"]);
});

test("a purl that lacks its group takes the entry's", async () => {
  expect(await products(cyclonedx([{ group: "org.a", name: "b", purl: "pkg:maven/b@1" }]))).toEqual(["org.a:b"]);
});

test("SPDX's own references to package managers count as purls", async () => {
  const references = [["maven-central", "org.a:b:1.0"], ["npm", "@c/d@2.0.0"], ["nuget", "E.F/3.0.0"]];
  const packages = references.map(([referenceType, referenceLocator]) => ({
    name: "x",
    externalRefs: [{ referenceType, referenceLocator }],
  }));
  expect(purlsIn(await readDocument(spdx(packages)))).toEqual([
    "maven/org.a/b@1.0",
    "npm/@c/d@2.0.0",
    "nuget/E.F@3.0.0",
  ]);
});

test("SPDX 3 is read, with identifiers in place or by reference", async () => {
  const inventory = await readDocument({
    "@graph": [
      { type: "software_Sbom", rootElement: ["a"] },
      { type: "software_Package", spdxId: "a", name: "a", software_packageUrl: "pkg:npm/a@1.0.0" },
      {
        type: "software_Package",
        spdxId: "b",
        name: "b",
        externalIdentifier: ["id", { externalIdentifierType: "cpe23", identifier: NGINX }],
      },
      { type: "ExternalIdentifier", spdxId: "id", externalIdentifierType: "packageUrl", identifier: "pkg:gem/b@2" },
    ],
  });
  expect(inventory).toMatchObject({
    subject: { name: "a" },
    packages: [{ purls: ["pkg:npm/a@1.0.0"] }, { purls: ["pkg:gem/b@2"], cpes: [NGINX], bomRefs: ["b"] }],
  });
});

test("Syft's JSON is read, with its system, subject and source packages", async () => {
  const inventory = await readDocument({
    artifacts: [
      {
        id: "1",
        name: "liba",
        version: "1-1",
        type: "deb",
        cpes: [{ cpe: NGINX }],
        metadata: { source: "a" },
        locations: [{ path: "/s" }],
      },
      {
        name: "m",
        purl: "pkg:golang/m@v1.0.0",
        cpes: [NGINX],
        metadata: { goCompiledVersion: "go1.21.0", source: { url: "x" } },
      },
    ],
    distro: { id: "debian", name: "Debian GNU/Linux", versionID: "12" },
    source: { type: "image", target: { userInput: "web:1" } },
    descriptor: { name: "syft" },
  });
  expect(inventory).toMatchObject({
    subject: { type: "container", name: "web:1" },
    packages: [
      {
        purls: ["pkg:deb/liba@1-1"],
        cpes: [NGINX],
        source: "a",
        distro: "debian-12",
        bomRefs: ["1"],
        locations: ["/s"],
      },
      { product: "m" },
      { product: "stdlib", version: "1.21.0" },
    ],
  });
});

test("every SBOM among attestations on lines of their own is read", async () => {
  const envelope = (predicateType, predicate) =>
    JSON.stringify({ payload: Buffer.from(JSON.stringify({ predicateType, predicate })).toString("base64") });
  const lines = [
    envelope("https://cyclonedx.org/bom", cyclonedx([{ purl: "pkg:npm/a@1" }])),
    envelope("https://slsa.dev/provenance/v1", {}),
    envelope("https://spdx.dev/Document", spdx([{ externalRefs: [purlRef("pkg:npm/b@1")] }])),
  ];
  expect(await purlsOf(lines.join("\n"))).toEqual(["npm/a@1", "npm/b@1"]);
});
