import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTarget } from "../../src/inventory/target.ts";
import { writeFiles } from "../support/fixtures.ts";
import { DEBIAN, dpkgEntry, jarOf, namesOf, readFile, readFolder, tar, zip } from "../support/targets.ts";

test("a folder, a tar and a ZIP of the same files give the same packages", async () => {
  const files = {
    "root/etc/os-release": DEBIAN,
    "root/var/lib/dpkg/status": dpkgEntry("bash", "5.2-1"),
    "x.jar": jarOf("x", "1"),
  };
  const { packages, os } = await readFolder(files);
  expect([namesOf({ packages }), os.version]).toEqual([["bash@5.2-1", "org.example:x@1"], "12"]);
  for (const pack of [tar, zip]) expect((await readFile(pack(files))).packages).toEqual(packages);
});

test("a project whose dependencies no lockfile lists is named", async () => {
  const { warnings } = await readFolder({
    "locked/requirements.txt": "flask==2.0\n",
    "locked/member/pyproject.toml": "",
    "locked/native/Cargo.toml": "",
    "built/build.gradle": "",
    "built/build/libs/x.jar": jarOf("x", "1"),
    "bare/pyproject.toml": "",
    "web/node_modules/a/setup.py": "",
  });
  expect(warnings).toEqual([{
    code: "unlocked_manifests",
    names: ["bare/pyproject.toml", "locked/native/Cargo.toml"],
  }]);
});

test("no link leads out of a folder or round in a loop, and each that might hide packages is named", async () => {
  const outside = writeFiles({ "secret.jar": jarOf("secret", "1") });
  const root = writeFiles({ "own.jar": jarOf("own", "1"), "backup.tar.gz": "", "broken.jar": "no ZIP" });
  const links = {
    "absolute.jar": join(outside, "secret.jar"),
    "relative.jar": `../${outside.split("/").at(-1)}/secret.jar`,
    "loop.jar": "loop.jar",
    "same.jar": join(root, "own.jar"),
    folder: outside,
    self: ".",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  const inventory = await readTarget(root);
  expect(inventory.packages).toMatchObject([{ product: "org.example:own", locations: ["own.jar"] }]);
  expect(Object.fromEntries(inventory.unread.map(({ location, problem }) => [location, problem]))).toEqual({
    "absolute.jar": expect.stringContaining("outside the target"),
    "relative.jar": expect.stringContaining("outside the target"),
    "loop.jar": expect.stringContaining("form a loop"),
    "broken.jar": expect.stringMatching(/^The ZIP archive is \w+\.$/),
  });
  expect(inventory.warnings).toEqual([
    { code: "archives_not_opened", names: ["backup.tar.gz"] },
    { code: "links_outside", names: ["folder"] },
  ]);
});

test("a system whose packages no known database lists is not taken for an empty one", async () => {
  const { unread } = await readFolder({ "etc/os-release": "ID=arch\n", "x.jar": jarOf("x", "1") });
  expect(unread).toEqual([{ location: "etc/os-release", problem: expect.stringContaining("names the system arch") }]);
});

test("a library is left to its package only if the distribution made that and the file is unchanged", async () => {
  const jars = { owned: jarOf("owned", "1"), changed: jarOf("changed", "1"), vendors: jarOf("vendors", "1") };
  const sum = (name, content = jars[name]) => `${createHash("md5").update(content).digest("hex")}  lib/${name}.jar\n`;
  const root = writeFiles({
    "etc/os-release": DEBIAN,
    "var/lib/dpkg/status": dpkgEntry("libs", "1-1", { Architecture: "all" }) +
      dpkgEntry("app", "1", { Maintainer: "<dev@example.com>" }),
    "var/lib/dpkg/info/libs:all.md5sums": sum("owned") + sum("changed", "as it was installed"),
    "var/lib/dpkg/info/app.md5sums": sum("vendors"),
    ...Object.fromEntries(Object.entries(jars).map(([name, content]) => [`usr/lib/${name}.jar`, content])),
  });
  symlinkSync("usr/lib", join(root, "lib"));
  const inventory = await readTarget(root);
  expect(namesOf(inventory)).toEqual(["app@1", "libs@1-1", "org.example:changed@1", "org.example:vendors@1"]);
  expect(inventory.owned).toMatchObject([{ product: "org.example:owned", listed: { owner: "libs" } }]);
});
