import { expect, test } from "vitest";
import { read } from "./support.ts";

const LIBC = { vendor: "deb", product: "libc6", version: "2.36-9+deb12u1" };
const TABLE_HEAD =
  "Gewünscht=Unbekannt/Installieren\n| Status=Nicht\n||/ Name Version Architektur\n+++-====-====-====\n";

test.each([
  ["libc6:amd64\t2.36-9+deb12u1\r\n\r\n", {}],
  ["# host a\nlibc6 2.36-9+deb12u1 amd64", {}],
  ["libc6\t2.36-9+deb12u1\tglibc\t1:2.36-9", { source: "glibc", source_version: "1:2.36-9" }],
  ["libc6\t2.36-9+deb12u1\tglibc (2.36-9)", { source: "glibc", source_version: "2.36-9" }],
  [`${TABLE_HEAD}ii  libc6:amd64  2.36-9+deb12u1  amd64  GNU C Library, "shared"`, {}],
  ['"libc6";"2.36-9+deb12u1";"glibc";"2.36-9"', { source: "glibc", source_version: "2.36-9" }],
  ["hi  libc6  2.36-9+deb12u1  amd64  GNU C Library", {}],
])("%j is a dpkg list", (text, more) => {
  expect(read(text).components).toEqual([{ ...LIBC, ...more }]);
});

test("removed packages are left out aloud, and half-installed ones stay", () => {
  const { components, warnings } = read(
    `${TABLE_HEAD}rc  old 1.0 all x\nun  never <none> <none> x\niU  half 2.0 all x`,
  );
  expect(components.map((each) => each.product)).toEqual(["half"]);
  expect(warnings[0]).toContain("old, never");
});

test("a given release outranks the list's", () => {
  expect(read("libc6\t2.36-9+deb12u1", { distro: "debian-13" })).toEqual({
    components: [{ ...LIBC, distro: "debian-13" }],
    warnings: [],
  });
});

test("a line that is no package stops the reading", () => {
  expect(() => read("a\t1.0\ndpkg-query: no packages found")).toThrow('Line 2, "dpkg-query: no packages found"');
});

test("a given vendor makes it a list of that vendor's products", () => {
  expect(read("redis 2.10.6", { vendor: "PyPI" })).toEqual({
    components: [{ vendor: "PyPI", product: "redis", version: "2.10.6" }],
    warnings: [],
  });
});
