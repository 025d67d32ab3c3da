import { describe, expect, test } from "vitest";
import {
  DEBIAN,
  dpkgEntry,
  jarOf,
  namesOf,
  readFile,
  readFolder,
  rpmBerkeley,
  rpmHeader,
  rpmNdb,
  rpmSqlite,
} from "../../support/targets.ts";

describe("dpkg", () => {
  test("removed packages are left out, and those on their way in or out are not", async () => {
    const states = [
      "deinstall ok config-files",
      "purge ok not-installed",
      "deinstall ok installed",
      "install ok unpacked",
    ];
    const status = states.map((Status, index) => dpkgEntry(`p${index}`, "1", { Status })).join("");
    expect(namesOf(await readFile(status))).toEqual(["p2@1", "p3@1"]);
  });

  test("status.d is read, with each package's source and the system's release", async () => {
    const { packages, unread } = await readFolder({
      "usr/lib/os-release": DEBIAN,
      "var/lib/dpkg/status.d/bsdutils":
        "Package: bsdutils\nSource: util-linux (2.38-5)\nVersion: 1:2.38-5\nDescription: x\n Version: 9\n",
      "var/lib/dpkg/status.d/bsdutils.md5sums": "0123  bin/x\n",
    });
    expect(packages).toMatchObject([{
      version: "1:2.38-5",
      source: "util-linux",
      sourceVersion: "2.38-5",
      distro: "debian-12",
    }]);
    expect(unread).toEqual([]);
  });

  test.each(["Package: a\nVersion: 1\nPackage: b\nVersion: 2\n", "\0\0\0\0"])("%j is damaged", async (status) => {
    const { unread } = await readFolder({ "etc/os-release": DEBIAN, "var/lib/dpkg/status": status });
    expect(unread).toEqual([{ location: "var/lib/dpkg/status", problem: expect.stringContaining("damaged") }]);
  });
});

test("apk gives each package's origin and files", async () => {
  const inventory = await readFolder({
    "etc/os-release": "ID=alpine\nVERSION_ID=3.19.1\n",
    "lib/apk/db/installed": "C:Q1\nP:libssl3\nV:3.1.4-r5\no:openssl\nF:usr/lib\nR:x.jar\n\nP:.build-deps\nV:2024\n\n",
    "usr/lib/x.jar": jarOf("x", "1"),
  });
  expect(inventory.packages).toMatchObject([{ product: "libssl3", source: "openssl", distro: "alpine-3.19.1" }]);
  expect(inventory.owned).toHaveLength(1);
});

describe("rpm", () => {
  const header = (name, more) => rpmHeader({ 1000: name, 1001: "18.1", 1002: "2.el9", 1011: "Red Hat, Inc.", ...more });
  const files = (name) => ({ 1116: [0], 1117: [name], 1118: ["/opt/"] });
  const HEADERS = [
    header("npm", {
      1003: 1,
      1005: "long ".repeat(400),
      1022: "noarch",
      1044: "nodejs-18.1-2.el9.src.rpm",
      5096: "nodejs:18:9020:rhel9",
      ...files("a.jar"),
    }),
    header("gpg-pubkey"),
    header("vendors", { 1011: "Acme", ...files("b.jar") }),
    ...Array.from({ length: 40 }, (_, index) => header(`p${index}`)),
  ];

  test.each([
    ["var/lib/rpm/rpmdb.sqlite", () => rpmSqlite(HEADERS).main],
    ["var/lib/rpm/Packages", () => rpmBerkeley(HEADERS)],
    ["usr/lib/sysimage/rpm/Packages.db", () => rpmNdb(HEADERS)],
  ])("%s gives epoch, source rpm, module stream and files", async (path, make) => {
    const inventory = await readFolder({
      "etc/os-release": 'ID="rhel"\nVERSION_ID="9.2"',
      [path]: make(),
      "opt/a.jar": jarOf("a", "1"),
      "opt/b.jar": jarOf("b", "1"),
    });
    expect(inventory.packages[0].purls).toEqual([
      "pkg:rpm/redhat/npm@18.1-2.el9?arch=noarch&distro=rhel-9.2&epoch=1&rpmmod=nodejs:18&upstream=nodejs-18.1-2.el9.src.rpm",
    ]);
    expect(inventory.packages).toHaveLength(43);
    expect(inventory.owned).toMatchObject([{ product: "org.example:a" }]);
    expect((await readFile(make())).packages).toHaveLength(42);
    await expect(readFile(make().subarray(0, -600))).rejects.toThrow(/cut short/);
  });

  test("changes in the write-ahead log count, and a database left from before a conversion does not", async () => {
    const { main, log } = rpmSqlite([header("old")], [header("new")]);
    const inventory = await readFolder({
      "var/lib/rpm/rpmdb.sqlite": main,
      "var/lib/rpm/rpmdb.sqlite-wal": log,
      "var/lib/rpm/Packages": rpmBerkeley([header("stale")]),
    });
    expect(inventory.packages.map(({ product }) => product)).toEqual(["old", "new"]);
  });

  test("pages that form a loop are refused", async () => {
    const database = rpmBerkeley(HEADERS);
    database.writeUInt32LE(2, 3 * 512 + 16);
    await expect(readFile(database)).rejects.toThrow(/page 2 is out of place/);
  });
});
