import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { cycloneDxOf, readInventory } from "../../src/inventory/mod.ts";
import { DEBIAN, dpkgEntry, jarOf, readFile, readFolder, rpmHeader, rpmNdb } from "../support/targets.ts";

/** All that a scan goes by. The writer gives a reference to each package that has none. */
function scanned({ packages, owned = [], os, unread }) {
  const plain = ({ listed, bomRefs: _, ...names }) => ({ ...names, slug: listed.slug, name: listed.product });
  return { packages: packages.map(plain), owned: owned.map(plain), os, unread };
}

test.each([
  ["a system", () =>
    readFolder({
      "etc/os-release": DEBIAN,
      "var/lib/dpkg/status": dpkgEntry("libx", "1:1+b1", { Source: "x (1)" }),
      "var/lib/dpkg/info/libx.list": "/owned.jar\n",
      "owned.jar": jarOf("x", "1"),
      "a/x.jar": jarOf("x", "1"),
      "b/x.jar": jarOf("x", "1"),
      "bad.jar": "",
    })],
  ["an rpm database", () => readFile(rpmNdb([rpmHeader({ 1000: "npm", 1001: "9", 1003: 1, 5096: "nodejs:18:1:a" })]))],
  ["an asset list", () =>
    readFile(
      "host,vendor,product,version,distro,cpe\na,Acme,Tool,1,,\nb,Acme,Tool,1,,\nb,Other,Tool,1,,\n" +
        "c,debian,bash,5.2-1,debian-12,\nd,npm,lodash,,,\ne,,nginx,1.20,,cpe:2.3:a:f5:nginx:1.20:*:*:*:*:*:*:*\n",
    )],
])("%s reads back as it was written", async (_, read) => {
  const inventory = await read();
  const document = cycloneDxOf(inventory);
  const refs = document.components.map((each) => each["bom-ref"]);
  expect(new Set(refs).size).toBe(refs.length);
  expect(scanned(await readInventory(Buffer.from(JSON.stringify(document))))).toEqual(scanned(inventory));
});
