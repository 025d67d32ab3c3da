import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  DEBIAN,
  dockerSave,
  dpkgEntry,
  jarOf,
  link,
  namesOf,
  ociLayout,
  readFile,
  readFolder,
  tar,
} from "../../support/targets.ts";

const image = async (...layers) => readFile(dockerSave(await Promise.all(layers.map(tar))));
const SYSTEM = { "etc/os-release": DEBIAN, "var/lib/dpkg/status": dpkgEntry("zlib1g", "1:1.2.13-1") };

test.each([
  ["docker save", (layer) => readFile(dockerSave([layer]))],
  ["docker save, gzipped", async (layer) => readFile(gzipSync(await dockerSave([gzipSync(layer)])))],
  ["an OCI archive", (layer) => readFile(tar(ociLayout({ "app:1": [gzipSync(layer)] })))],
  ["an OCI layout", (layer) => readFolder(ociLayout({ "app:1": [layer] }))],
])("%s gives the packages, their places, the system and the tag", async (_, read) => {
  expect(await read(await tar(SYSTEM))).toMatchObject({
    packages: [{ product: "zlib1g", distro: "debian-12", locations: ["/var/lib/dpkg/status"] }],
    os: { name: "debian", version: "12" },
    subject: { type: "container", name: "app:1" },
    unread: [],
  });
});

test("later layers replace, white out and hide what earlier ones left, but not their own files", async () => {
  const inventory = await image(
    {
      "a/replaced.jar": jarOf("replaced", "1"),
      "a/gone.jar": jarOf("gone", "1"),
      "b/c/x.jar": jarOf("folder", "1"),
      "d/x.jar": jarOf("hidden", "1"),
      "e/x.jar": jarOf("under-a-file", "1"),
    },
    {
      "./a/replaced.jar": jarOf("replaced", "2"),
      "a/.wh.gone.jar": "",
      ".wh.b": "",
      "d/y.jar": jarOf("own", "1"),
      "d/.wh..wh..opq": "",
      e: "a file now",
    },
  );
  expect(namesOf(inventory)).toEqual(["org.example:own@1", "org.example:replaced@2"]);
});

test("links are followed inside the image, and a hard link outlives its original", async () => {
  const inventory = await image(
    {
      "usr/lib/os-release": DEBIAN,
      "etc/os-release": link("/usr/lib/os-release"),
      lib: link("usr/lib"),
      "usr/lib/x.jar": jarOf("x", "1"),
      "store/1": jarOf("hard", "1"),
      "app/hard.jar": { type: "link", linkname: "store/1" },
      "store/2": dpkgEntry("bash", "5.2-1"),
      "var/lib/dpkg/status": link("../../../store/2"),
    },
    { "lib/x.jar": jarOf("x", "2"), "store/.wh.1": "" },
  );
  expect(namesOf(inventory)).toEqual(["bash@5.2-1", "org.example:hard@1", "org.example:x@2"]);
  expect(inventory.os.name).toBe("debian");
});

test("long names, and a layer too large for memory, are read", async () => {
  const path = `${"földer/".repeat(50)}x.jar`;
  const layer = gzipSync(await tar({ filler: randomBytes(9 << 20), [path]: jarOf("x", "1") }), { level: 0 });
  expect((await readFile(dockerSave([layer, layer]))).packages[0].locations).toEqual([`/${path}`]);
});

test("each image of an archive is read, and named in the locations", async () => {
  const [one, two] = await Promise.all(["1", "2"].map((version) => tar({ "x.jar": jarOf("x", version) })));
  const { packages } = await readFile(tar(ociLayout({ one: [one], two: [two] })));
  expect(packages.map(({ locations }) => locations)).toEqual([["one:/x.jar"], ["two:/x.jar"]]);
});

test.each([
  ["a path that leads out", () => tar({ "a/../../etc/x": "" }), /leads out of the archive/],
  ["a hard link that leads out", () => tar({ x: { type: "link", linkname: "../x" } }), /leads out of the archive/],
  ["an archive cut at a file's end", async () => (await tar(SYSTEM)).subarray(0, 1024), /cut short/],
  ["a damaged header", async () => (await tar(SYSTEM)).fill(1, 1030, 1040), /damaged at byte 1024/],
  [
    "a layer cut short",
    async () => dockerSave([gzipSync(await tar(SYSTEM)).subarray(0, 60)]),
    /Layer 1 of 1 .* damaged/,
  ],
  ["a missing layer", () => tar({ "manifest.json": '[{"Layers":["0/layer.tar"]}]' }), /lacks its part "0\/layer.tar"/],
  ["a layer outside", () => tar({ "manifest.json": '[{"Layers":["../../etc/passwd"]}]' }), /lacks its part/],
  [
    "a bomb",
    () => dockerSave([Buffer.concat(Array(80).fill(gzipSync(Buffer.alloc(1 << 20))))]),
    /over 300 times/,
  ],
])("%s is refused", async (_, make, message) => {
  await expect(readFile(make())).rejects.toThrow(message);
});
