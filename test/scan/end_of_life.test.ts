import { beforeAll, expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import type { Dataset } from "../../src/dataset/mod.ts";
import type { Component } from "../../src/model/mod.ts";
import { csvReport } from "../../src/report/csv.ts";
import { failures } from "../../src/report/mod.ts";
import { sarifReport } from "../../src/report/sarif.ts";
import { tableReport } from "../../src/report/table.ts";
import { asFiles, cnaRecord, component, cve } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { lifecycleFile } from "../support/publishers.ts";

const record = cnaRecord(cve(1), "Acme:Snake", [{ version: "0", lessThan: "1" }]);
const dates = lifecycleFile([
  {
    name: "snake",
    label: "Snake",
    cycles: ["3.13|false|3.13.0", "3.12|2999-10-31|3.12.4", "3.1|2012-04-09|3.1.5", "2.7|true|2.7.1"],
  },
  { name: "safe", label: "Acme Safe", ids: ["pkg:npm/%40acme/safe"], cycles: ["1|2020-01-01"] },
  { name: "debian", label: "Debian", cycles: ["10|2022-09-10|10.13"] },
  {
    name: "windows",
    label: "Microsoft Windows",
    cycles: [
      "10-1809-e-lts|2029-01-09|10.0.17763",
      "10-1809-e|2021-05-11|10.0.17763",
      "10-1809-w|2020-11-10|10.0.17763",
      "7-sp1|2020-01-14|6.1.7601",
    ],
  },
  {
    name: "windows-server",
    label: "Microsoft Windows Server",
    cycles: ["1809-sac|2020-11-10|10.0.17763", "2019|2029-01-10|10.0.17763"],
  },
  {
    name: "mssqlserver",
    label: "Microsoft SQL Server",
    cycles: ["13.0-sp3|2026-07-14|13.0.7060.1 GDR", "13.0-sp2|2022-10-11|13.0.5893.48", "13.0|2018-01-09|13.0.2218.0"],
  },
  {
    name: "msexchange",
    label: "Microsoft Exchange",
    cycles: ["subscription|false|15.2.2562.20", "2019|2025-10-14|15.2.1748.36"],
  },
  { name: "sles", label: "SUSE Linux Enterprise Server", cycles: ["15.3|2022-12-31", "15.0|2019-12-31"] },
  { name: "broken", label: "Broken", cycles: [] },
]);

let dataset: Dataset;
beforeAll(async () => void ({ dataset } = await buildDataset(asFiles([record, dates]))));

test.each([
  ["Acme|Snake 3.12.4 (64-bit)|3.12.4", "3.12 2999-10-31"],
  ["Acme|Snake|3.1.5", "3.1 2012-04-09"],
  ["Acme|Snake|3.13.1", ""],
  ["Acme|Snake|2.7.1", "2.7 null"],
  ["Acme|Snake|2.5.6", "before 2.7 null"],
  ["PyPI|snake|3.1.5", ""],
  ["npm|@acme/safe|1.2.0", "1 2020-01-01"],
  ["Acme Inc.|Safe|1.2", "1 2020-01-01"],
  ["Other|Safe|1.2", ""],
  ["Microsoft|Windows 10 Pro|10.0.17763.1", "10-1809-w 2020-11-10"],
  ["Microsoft|Windows 10 Education|10.0.17763.1", "10-1809-e 2021-05-11"],
  ["Microsoft|Windows 10 IoT Enterprise LTSC 2019|10.0.17763", "10-1809-e-lts 2029-01-09"],
  ["Microsoft|Windows 7 Professional|SP1", "7-sp1 2020-01-14"],
  ["Microsoft|Microsoft Windows Server Standard|10.0.17763.1", "2019 2029-01-10"],
  ["Microsoft|Microsoft SQL Server 2016|13.2.5026.0", "13.0-sp2 2022-10-11"],
  ["Microsoft|Exchange Server|15.2.1748.39", "2019 2025-10-14"],
  ["Microsoft|Exchange Server|15.2.2562.17", ""],
  ["Microsoft|Windows Server 2019|1809 (OS Build 17763.5329)", "2019 2029-01-10"],
  ["Microsoft|Windows Server|1809 (OS Build 17763.5329)", "1809-sac 2020-11-10"],
  ["SUSE|SLES|15 SP3", "15.3 2022-12-31"],
  ["Debian|Debian|buster", "10 2022-09-10"],
  ["dpkg|bash|5.0-4+deb10u1", "10 2022-09-10"],
])("%s ends with %j", async (text, expected) => {
  const { end_of_life } = await scanComponents(dataset, [component(text)]);
  expect(end_of_life!.map(({ cycle, date }) => `${cycle} ${date}`).join()).toBe(expected);
});

test("the system that packages are from is listed once, with its hosts", async () => {
  const on = (host: string) => component(`debian|${host}-tool|1.0-1`, { distro: "debian-10.4", hosts: [host] });
  expect((await scanComponents(dataset, [on("a"), on("b")])).end_of_life).toEqual([
    {
      slug: "Debian",
      version: "10",
      hosts: ["a", "b"],
      product: "Debian",
      cycle: "10",
      date: "2022-09-10",
      ended: true,
    },
  ]);
});

async function outcomeOf(data: Dataset, ...components: Component[]) {
  const snapshot = { id: "main-1", built_at: "2024-12-01T00:00:00Z", stale: false, lacks: [] };
  return { ...await scanComponents(data, components), snapshot };
}

test("the gate fails on what has ended, and on a snapshot that can't tell", async () => {
  const [ended, supported] = [component("Acme|Snake|3.1.5"), component("Acme|Snake|3.12.4")];
  expect(failures(await outcomeOf(dataset, ended, supported), ["eol"])).toEqual(["1 component past its end of life"]);
  expect(failures(await outcomeOf(dataset, supported), ["eol"])).toEqual([]);
  const without = await buildDataset(asFiles([record]));
  expect(failures(await outcomeOf(without.dataset, supported), ["eol"])).toEqual([
    expect.stringContaining("no end-of-life dates"),
  ]);
});

test("every format shows what has ended", async () => {
  const report = { file: "list.csv", failures: [], outcome: await outcomeOf(dataset, component("Acme|Snake|3.1.5")) };
  expect(tableReport(report)).toMatch(
    /^END OF LIFE.*\nSnake +3\.1\.5 +Snake 3\.1 +ENDED 2012-04-09\n[^]*1 past END OF LIFE/,
  );
  expect(csvReport(report)).toMatch(/\nend_of_life,Snake,3\.1\.5,.*on 2012-04-09/);
  expect(sarifReport(report)).toContain("Snake 3.1 reached its end of life on 2012-04-09.");
});

test("a cut-off file fails the build", async () => {
  await expect(buildDataset({ "a.json": record, "b.json": JSON.stringify(dates).slice(0, -9) })).rejects.toThrow(
    "b.json",
  );
});
