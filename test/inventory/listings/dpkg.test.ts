import { expect, test } from "vitest";
import { read } from "../support.ts";

const LIBC = { vendor: "deb", product: "libc6", version: "2.36-9+deb12u1", purl: "pkg:deb/libc6@2.36-9%2Bdeb12u1" };
const TABLE_HEAD =
  "Gewünscht=Unbekannt/Installieren\n| Status=Nicht\n||/ Name Version Architektur\n+++-================-==============-============-====\n";

test.each([
  ["libc6:amd64\t2.36-9+deb12u1\r\n\r\n", {}],
  ["# host a\nlibc6 2.36-9+deb12u1 amd64", {}],
  ["libc6\t2.36-9+deb12u1\tglibc\t1:2.36-9", { source: "glibc", source_version: "1:2.36-9" }],
  ["libc6\t2.36-9+deb12u1\tglibc (2.36-9)", { source: "glibc", source_version: "2.36-9" }],
  [`${TABLE_HEAD}ii  libc6:amd64  2.36-9+deb12u1  amd64  GNU C Library, "shared"`, {}],
  ['"libc6";"2.36-9+deb12u1";"glibc";"2.36-9"', { source: "glibc", source_version: "2.36-9" }],
  ["hi  libc6  2.36-9+deb12u1  amd64  GNU C Library", {}],
])("%j is a dpkg list", async (text, more) => {
  expect((await read(text)).components).toEqual([{ ...LIBC, ...more }]);
});

test("removed packages are left out aloud, and half-installed ones stay", async () => {
  const { components, warnings } = await read(
    `${TABLE_HEAD}rc  old 1.0 all x\nun  never <none> <none> x\niU  half 2.0 all x`,
  );
  expect(components.map((each) => each.product)).toEqual(["half"]);
  expect(warnings[0]).toContain("old, never");
});

test("a given release outranks the list's", async () => {
  expect(await read("libc6\t2.36-9+deb12u1", { distro: "debian-13" })).toEqual({
    components: [{ ...LIBC, distro: "debian-13" }],
    warnings: [],
  });
});

test("a line that is no package stops the reading", async () => {
  await expect(read("a\t1.0\ndpkg-query: no packages found")).rejects.toThrow(
    'Line 2, "dpkg-query: no packages found"',
  );
});

test("a given vendor makes it a list of that vendor's products", async () => {
  expect(await read("redis 2.10.6", { vendor: "PyPI" })).toEqual({
    components: [{ vendor: "PyPI", product: "redis", version: "2.10.6" }],
    warnings: [],
  });
});

test("two columns that anyone could have typed get no purl", async () => {
  expect((await read("ngnix 1.18.0")).components).toEqual([{ vendor: "deb", product: "ngnix", version: "1.18.0" }]);
});

test("what an old dpkg cut to its column is not judged", async () => {
  const rule = `+++-${"=".repeat(16)}-${"=".repeat(13)}-${"=".repeat(13)}-====`;
  const { components, warnings } = await read(
    `${rule}\nii  openssl          1.1.1-1ubuntu amd64 x\nii  linux-image-4.15 4.15.0-1      amd64 x\nii  acl              2.2-3         amd64 x`,
  );
  expect(components.map(({ version, purl }) => [version, purl]))
    .toEqual([[undefined, undefined], [undefined, undefined], ["2.2-3", "pkg:deb/acl@2.2-3"]]);
  expect(warnings).toEqual([expect.stringMatching(/cut short.*openssl, linux-image-4.15/)]);
});

test("joined lists of two releases are refused, until one release is named", async () => {
  const text = "base-files\t11.1+deb11u11\nbase-files\t12.4+deb12u11\nzlib1g\t1:1.2.13-1";
  await expect(read(text)).rejects.toThrow("--distro");
  expect((await read(text, { distro: "debian-12" })).components).toHaveLength(3);
});
