import { copyFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { backUp, restore } from "../../src/store/mod.ts";
import { restoreSite } from "../../src/systems/mod.ts";
import { cve } from "../support/advisories.ts";
import { tempDir } from "../support/program.ts";
import { advisory, openSite, OPERATOR, snapshotOf } from "./support.ts";

/** After the backup, a decision is removed, a system is added, and another decision is made. */
async function siteWithBackup() {
  const opened = await openSite(await snapshotOf([advisory("GHSA-left", "left", "9.0.0", 1)]));
  const { data, site, world, upload, decide } = opened;
  const [file, older, database] = [join(tempDir(), "backup"), join(tempDir(), "older"), join(data, "systems.db")];
  const databases = [{ name: "systems.db", merge: restoreSite }];
  // The audit log goes by the real clock.
  world.now = Date.now() - 3_600_000;
  await upload("a", ["left|1.0.0"]);
  copyFileSync(database, older);
  await decide({ id: cve(1), package: "left" });
  await backUp(data, { databases, file, write: (chunks) => writeFile(file, chunks) });
  await site.endDecision(1, OPERATOR);
  await upload("b", ["left|2.0.0"]);
  await decide({ id: cve(1), package: "left", system: "b" });
  return { ...opened, database, older, restored: async () => (await restore(data, file, databases)).warnings.join() };
}

test("a restore keeps the later uploads and decisions of a file that is whole", async () => {
  const { restored, brief } = await siteWithBackup();
  expect(await restored()).toContain("so they stay");
  expect(await brief()).toEqual(["a left 1.0.0 1 open", "b left 2.0.0 1 triaged"]);
});

test.each([
  ["lost", ({ database }) => rmSync(database)],
  ["damaged", ({ database }) => writeFileSync(database, "x".repeat(8192))],
  ["older", ({ database, older }) => copyFileSync(older, database)],
])("the backup's file replaces one that is %s, and revives no removed decision", async (how, harm) => {
  const opened = await siteWithBackup();
  harm(opened);
  expect(await opened.restored()).toContain("on 1 of its lines");
  expect(await opened.brief()).toEqual(["a left 1.0.0 1 open"]);
  expect(existsSync(`${opened.database}.before-restore`)).toBe(how !== "lost");
});
