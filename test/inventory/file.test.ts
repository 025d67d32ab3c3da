import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readInventory } from "../../src/inventory/mod.ts";
import { asListed, read, readDocument } from "./support.ts";

const COMPONENTS = [{ vendor: "wordpress", product: "Cache", slug: "a-cache", version: "1.0" }];
const BODY = JSON.stringify({ fingerprint: "0123456789abcdef", components: COMPONENTS });

test.each([
  ["a scan request", Buffer.from(BODY)],
  ["its bare array", Buffer.from(JSON.stringify(COMPONENTS))],
  ["one with a BOM", Buffer.from(`\ufeff${BODY}`)],
  ["one in UTF-16", Buffer.from(`\ufeff${BODY}`, "utf16le")],
  ["a gzipped one", gzipSync(BODY)],
])("%s is read", async (_, bytes) => {
  expect(asListed(await readInventory(bytes))).toEqual({ components: COMPONENTS, warnings: [] });
});

test("a given release reaches only a system's packages, and a given vendor only those with none", async () => {
  const text =
    "vendor,product,version,purl\n,a,1,\nDebian,b,1,\nnpm,c,1,\n,,,pkg:deb/debian/d@1?distro=debian-11\n,,,pkg:npm/e@1";
  expect((await read(text, { distro: "debian-12" })).components.map((each) => each.distro))
    .toEqual(["debian-12", "debian-12", undefined, "debian-12", undefined]);
  expect((await read(text, { vendor: "PyPI" })).components.map((each) => each.vendor)).toEqual([
    "PyPI",
    "Debian",
    "npm",
    "debian",
    "npm",
  ]);
});

test.each([
  ["empty", Buffer.from(" \n")],
  ["not valid JSON", Buffer.from(BODY.slice(0, -5))],
  ["data is damaged", gzipSync(BODY).subarray(0, 40)],
  ["no byte-order mark", Buffer.from("product,version", "utf16le")],
  ["ZIP archive", Buffer.from("PK\x03\x04")],
  ["old format", Buffer.from("d0cf11e0a1b11ae1", "hex")],
  ["It is XML, but", Buffer.from('<?xml version="1.0"?><html/>')],
  ['has no "bomFormat"', Buffer.from('{"dependencies": {}}')],
  ["components[0].version: Expected text", Buffer.from('[{"product": "a", "version": 1.10}]')],
  ['components[0]: Expected a "product"', Buffer.from('[{"name": "a"}]')],
])("a file is refused with the cause: %s", async (cause, bytes) => {
  await expect(readInventory(bytes)).rejects.toThrow(cause);
});

async function readsOrRefuses(reading) {
  try {
    return (await reading()).components.every((each) => typeof each.vendor === "string" && each.product !== "");
  } catch (error) {
    if (!/^invalid_(?:inventory|json)$/.test(error.code)) throw error;
    return true;
  }
}

test("any text is read or refused", async () => {
  const start = fc.constantFrom("", "product,version\n", "purl;cpe\n", "a\t1.0\n", "+++-=\n");
  const piece = fc.oneof(
    fc.constantFrom(",", ";", '"', "\n", "\t", " ", "1.0", "a", "pkg:deb/", "@", "%", "?", "ii "),
    fc.string(),
  );
  const text = fc.tuple(start, fc.array(piece)).map(([head, pieces]) => head + pieces.join(""));
  await fc.assert(fc.asyncProperty(text, (each) => readsOrRefuses(() => read(each))), { seed: 1, numRuns: 1500 });
});

test("any JSON is read or refused", async () => {
  const key = fc.constantFrom(
    "name",
    "type",
    "version",
    "purl",
    "components",
    "properties",
    "externalRefs",
    "supplier",
  );
  const entries = fc.array(fc.dictionary(key, fc.oneof(fc.string(), fc.jsonValue({ maxDepth: 2 })), { maxKeys: 2 }), {
    maxLength: 2,
  });
  const document = fc.oneof(
    fc.jsonValue(),
    entries.map((components) => ({ bomFormat: "CycloneDX", components })),
    entries.map((packages) => ({ spdxVersion: "SPDX-2.3", packages })),
  );
  await fc.assert(fc.asyncProperty(document, (each) => readsOrRefuses(() => readDocument(each).then(asListed))), {
    seed: 1,
    numRuns: 1500,
  });
});
