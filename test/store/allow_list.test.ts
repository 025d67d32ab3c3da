import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { allowListPath, readAllowList } from "../../src/store/allow_list.ts";
import { allow, disallow, listAllowed } from "../../src/store/mod.ts";
import { tempDir } from "../support/program.ts";
import { auditLog } from "./support.ts";

test("entries are kept in their usual spelling, once, and each change is audited", async () => {
  const dir = tempDir();
  expect(await readAllowList(dir)).toEqual([]);
  await allow(dir, ["::ffff:192.0.2.1", "2001:DB8::/32"], { note: "ours\n0.0.0.0/0" });
  expect(await allow(dir, ["192.0.2.1/32"])).toEqual({ added: [], present: ["192.0.2.1"] });
  await disallow(dir, ["2001:db8:0::/32"]);
  expect(await listAllowed(dir)).toEqual([{ entry: "192.0.2.1", note: "ours 0.0.0.0/0" }]);
  expect(readFileSync(join(dir, "audit.log"), "utf8").trim().split("\n").map((line) => JSON.parse(line))).toMatchObject(
    [
      { event: "allow_added", entries: ["192.0.2.1", "2001:db8::/32"] },
      { event: "allow_removed", entries: ["2001:db8::/32"] },
    ],
  );
});

test("one bad argument changes nothing", async () => {
  const dir = tempDir();
  await allow(dir, ["192.0.2.0/24"]);
  await expect(allow(dir, ["198.51.100.1", "intranet"])).rejects.toThrow(/"intranet" is no address/);
  await expect(disallow(dir, ["192.0.2.0/24", "192.0.2.1"])).rejects.toThrow(/Cannot remove 192\.0\.2\.1/);
  expect(await readAllowList(dir)).toEqual(["192.0.2.0/24"]);
});

test("changes made at the same time are all kept", async () => {
  const dir = tempDir();
  const entries = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4"];
  await Promise.all(entries.map((entry) => allow(dir, [entry])));
  expect((await readAllowList(dir)).sort()).toEqual(entries);
});

test("a file edited by hand is read, and keeps its comments", async () => {
  const dir = tempDir();
  writeFileSync(allowListPath(dir), "\uFEFF# Partners\r\n\r\n  192.0.2.1\t# mail\r\n");
  await allow(dir, ["192.0.2.2"]);
  expect(await readAllowList(dir)).toEqual(["192.0.2.1", "192.0.2.2"]);
  expect(readFileSync(allowListPath(dir), "utf8")).toContain("# Partners");
});

test.each([
  ["192.0.2.1\n192.0.2.300\n", /line 2, "192\.0\.2\.300"/],
  ["203.0.113.5/2\n", /line 1 has 203\.0\.113\.5\/2: it has host bits set/],
  ["# ours\0\0\0\0.0.2.1\n", /line 1 is damaged/],
  ["# Redoubt allow list, format 2\n", /format 2\. Upgrade/],
])("the file %j is refused, not read in part", async (content, message) => {
  const dir = tempDir();
  writeFileSync(allowListPath(dir), content);
  await expect(readAllowList(dir)).rejects.toThrow(message);
});

test.each([
  ["203.0.113.5/2", /host bits set\. Write 203\.0\.113\.5 for the one address, or 192\.0\.0\.0\/2 /],
  ["2001:db8::1/64", /host bits set/],
  ["192.0.0.0/2", /--allow-wide/],
  ["2000::/12", /--allow-wide/],
])("adding %s is refused", async (entry, message) => {
  await expect(allow(tempDir(), [entry])).rejects.toThrow(message);
});

test("a wide range is taken if that is meant, or if it is private", async () => {
  const dir = tempDir();
  await allow(dir, ["44.0.0.0/8"], { allowWide: true });
  await allow(dir, ["10.0.0.0/8"]);
  expect(await readAllowList(dir)).toEqual(["44.0.0.0/8", "10.0.0.0/8"]);
});

test.each([["deleted", rmSync], ["emptied", (file) => writeFileSync(file, "")]])(
  "a list that is %s stays in force with a warning, edits by hand included, until a change writes it again",
  async (_, lose) => {
    const dir = tempDir();
    const warnings: string[] = [];
    writeFileSync(allowListPath(dir), "192.0.2.1\n");
    await readAllowList(dir);
    lose(allowListPath(dir));
    expect(await readAllowList(dir, (warning) => warnings.push(warning))).toEqual(["192.0.2.1"]);
    await disallow(dir, ["192.0.2.1"]);
    expect(await readAllowList(dir, (warning) => warnings.push(warning))).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining("its last good copy is in force")]);
  },
);

test("an edit by hand is audited when it is first read", async () => {
  const dir = tempDir();
  await allow(dir, ["192.0.2.1"]);
  writeFileSync(allowListPath(dir), "192.0.2.2\n");
  await readAllowList(dir);
  expect(auditLog(dir).slice(1)).toMatchObject([
    { event: "allow_removed", entries: ["192.0.2.1"], by_hand: true },
    { event: "allow_added", entries: ["192.0.2.2"], by_hand: true },
  ]);
});

test("a list that is lost together with its copy is refused", async () => {
  const dir = tempDir();
  await allow(dir, ["192.0.2.1"]);
  for (const name of ["allow-list.txt", "allow-list.last-good"]) rmSync(join(dir, name));
  await expect(readAllowList(dir)).rejects.toThrow(/missing or empty, though the audit log shows additions/);
});
