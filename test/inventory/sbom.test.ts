import { setImmediate } from "node:timers";
import { expect, test } from "vitest";
import { readSbom } from "../../src/inventory/mod.ts";
import { asListed } from "./support.ts";

const cyclonedx = (components, rest = {}) => ({ bomFormat: "CycloneDX", specVersion: "1.5", components, ...rest });
const spdx = (packages) => ({ spdxVersion: "SPDX-2.3", packages });
const purlRef = (referenceLocator) => ({
  referenceCategory: "PACKAGE_MANAGER",
  referenceType: "purl",
  referenceLocator,
});
const trivy = (facts) =>
  Object.entries(facts).map(([name, value]) => ({ name: `aquasecurity:trivy:Src${name}`, value }));
const products = async (document) => (await readSbom(document)).packages.map((component) => component.product);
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
  expect((await readSbom(cyclonedx([listed]))).packages).toMatchObject([expected]);
});

test.each([
  ["pkg:npm/nginx@1.18.0", "purl", { kind: "library", ecosystem: "npm", name: "nginx" }],
  ["pkg:generic/nginx@1.18.0", "cpe", { kind: "product", vendor: "f5", name: "nginx" }],
  [undefined, "cpe", { kind: "product", vendor: "f5", name: "nginx" }],
])("beside the purl %s and a CPE, the %s names the package, and both are kept", async (purl, namedBy, key) => {
  const { packages } = await readSbom(cyclonedx([{ name: "nginx", purl, cpe: NGINX }]));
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
  expect(await readSbom(cyclonedx([system, copy(1), copy(2)], { metadata: { component } }))).toMatchObject({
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
  expect(await readSbom({ ...spdx([{ SPDXID: "SPDXRef-x", name: "x", externalRefs }]), relationships })).toMatchObject({
    subject: { name: "x", bomRef: "SPDXRef-x" },
    packages: [{ bomRefs: ["SPDXRef-x"], cpes: ["cpe:/a:a:x", "cpe:/a:b:x"] }],
  });
});

test("components are found at any depth", async () => {
  let component = { name: "c0" };
  for (let depth = 1; depth < 20_000; depth++) component = { name: `c${depth}`, components: [component] };
  expect(await products(cyclonedx([component]))).toHaveLength(20_000);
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
  const { packages: components } = await readSbom(
    cyclonedx([system, { purl: "pkg:deb/debian/a@1" }, { purl: "pkg:gem/b@1" }]),
  );
  expect(components.map(({ product, distro }) => [product, distro])).toEqual([["a", "debian-12.4"], ["b", undefined]]);
  expect(await products(cyclonedx([system]))).toEqual(["debian"]);
});

test("with two operating systems, neither is taken for a package's release", async () => {
  const systems = ["11", "12"].map((version) => ({ type: "operating-system", name: "debian", version }));
  expect((await readSbom(cyclonedx([...systems, { purl: "pkg:deb/debian/a@1" }]))).packages.at(-1).distro)
    .toBeUndefined();
});

test("a Go program brings its standard library", async () => {
  const properties = [{ name: "syft:metadata:goCompiledVersion", value: "go1.17.10 X:boringcrypto" }];
  const { packages: components } = await readSbom(cyclonedx([{ purl: "pkg:golang/example.com/a@v1.0.0", properties }]));
  expect(components[1]).toMatchObject({ vendor: "golang", product: "stdlib", version: "1.17.10" });
});

test("repeats and bare files are left out aloud", async () => {
  const listed = [{ purl: "pkg:npm/a@1?x=1" }, { purl: "pkg:npm/a@1?x=2" }, { type: "file", name: "/etc/hosts" }];
  const { components, warnings } = asListed(await readSbom(cyclonedx(listed)));
  expect(components).toHaveLength(1);
  expect(warnings).toEqual([expect.stringContaining('"/etc/hosts"'), expect.stringContaining("1 of 2")]);
});

test("packages of one name in two ecosystems stay apart", async () => {
  const { packages: components } = await readSbom(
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
  expect(asListed(await readSbom({ sbom: document })).components).toEqual([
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
  [null, "neither CycloneDX"],
  [{ components: [] }, "neither CycloneDX"],
  [{ "@graph": [] }, "SPDX 3"],
  [cyclonedx({}), "components: "],
  [cyclonedx([{ name: "a", components: [{ name: "b", version: 1.1 }] }]), "components[0].components[0].version"],
  [spdx(["a"]), "packages[0]"],
])("%j is refused, naming %s", async (document, cause) => {
  await expect(readSbom(document)).rejects.toThrow(cause);
});

test("a large SBOM lets other work through, and an absurd one is refused", async () => {
  let others = false;
  setImmediate(() => others = true);
  await readSbom(spdx(Array(20_000).fill({ name: "a" })));
  expect(others).toBe(true);
  await expect(readSbom(cyclonedx([{ components: Array(100_000).fill({}) }]))).rejects.toThrow(
    "more than 100000 entries",
  );
});
