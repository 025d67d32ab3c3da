import fc from "fast-check";
import { expect, test } from "vitest";
import { packageOf } from "../../src/inventory/mod.ts";
import { packageId } from "../../src/naming/mod.ts";

const resolve = (listed) => packageOf({ vendor: "", product: "a", ...listed });

test.each([
  ["4.17.20", "pkg:npm/a@4.17.21", "4.17.20", ["4.17.21"]],
  ["1:1.0-1", "pkg:deb/debian/a@2:1.0-1", "1:1.0-1", ["2:1.0-1"]],
  ["1.10", "pkg:npm/a@1.1", "1.10", ["1.1"]],
  ["1.2.3", "pkg:golang/a@v1.2.3+incompatible", "v1.2.3+incompatible", []],
  ["go1.21.0", "pkg:golang/a@1.21", "1.21", []],
  ["1:2.1-1", "pkg:deb/debian/a@2.1-1", "1:2.1-1", []],
  ["2.1-1", "pkg:rpm/rocky/a@2.1-1?epoch=3", "3:2.1-1", []],
  ["2.1-1", "pkg:rpm/rocky/a?epoch=3", "3:2.1-1", []],
  ["UNKNOWN", "pkg:npm/a@1.0.0", "1.0.0", []],
  [undefined, "pkg:npm/a", "", []],
])("the version %j beside %s is %j, and also %j", (listed, purl, version, otherVersions) => {
  expect(resolve({ version: listed, purl })).toMatchObject({ version, otherVersions });
});

test.each([
  ["7.7", "7.7:p1", "7.7p1", []],
  ["1:7.7p1-2", "7.7:*", "1:7.7p1-2", []],
  ["7.8", "7.7:*", "7.8", ["7.7"]],
  ["7.8", "*:*", "7.8", []],
])("the version %j beside a CPE at %s is %j, and also %j", (listed, named, version, otherVersions) => {
  const { version: found, ...rest } = resolve({ version: listed, cpe: `cpe:2.3:a:v:a:${named}:*:*:*:*:*:*` });
  expect([found.replace(/[ :_.-](?=p)/, ""), rest.otherVersions]).toEqual([version, otherVersions]);
});

test.each([
  [{ vendor: "pip", product: "Foo_Bar" }, { purl: "pkg:pypi/foo-bar@1" }, true],
  [{ vendor: "Debian:11", product: "curl" }, { purl: "pkg:deb/debian/curl@1?distro=debian-12" }, true],
  [{ vendor: "Acme, Inc.", product: "Big Widget" }, { cpe: "cpe:/a:acme:big_widget" }, true],
  [{ vendor: "npm", product: "redis" }, { vendor: "PyPI", product: "redis" }, false],
])("whether %j and %j have one key: %s", (a, b, isSame) => {
  expect(packageId(resolve(a).key) === packageId(resolve(b).key)).toBe(isSame);
});

test("any component resolves, and never to a version that it did not give", () => {
  const version = fc.stringMatching(/^(?:v|[12]:)?[0-3](?:\.[0-3]){0,2}$/);
  fc.assert(
    fc.property(version, version, fc.constantFrom("npm", "deb/debian", "generic", "odd"), (listed, named, type) => {
      const pkg = resolve({ version: listed, purl: `pkg:${type}/a@${named}` });
      expect([listed, named]).toEqual(expect.arrayContaining([pkg.version, ...pkg.otherVersions]));
      if (listed === named) expect(pkg.otherVersions).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
