import { expect, test } from "vitest";
import { Payload } from "../../../src/snapshot/mod.ts";
import { firehol, ipsum, SAMPLES } from "../../sources/ip/samples.ts";
import { buildDataset } from "../../support/dataset.ts";
import type { Files } from "../../support/fixtures.ts";

async function rowsOf(files: Files) {
  using payload = new Payload((await buildDataset(files)).payloadFile);
  return { ip: Object.fromEntries(payload.rows("ip")), meta: Object.fromEntries(payload.rows("ip_meta")) };
}

test("the order of the files does not change a row", async () => {
  const filed = (folder: (index: number) => number) =>
    Object.fromEntries(SAMPLES.map(([name, text], index) => [`${folder(index)}/${name}`, text]));
  expect(await rowsOf(filed((index) => 100 + index))).toEqual(await rowsOf(filed((index) => 900 - index)));
});

test("a day later, only the rows of the lists' dates differ", async () => {
  const on = (day: number) => ({
    a: ipsum("192.0.2.1\t3\n192.0.2.2\t1", `2026-03-0${day}`),
    b: firehol("ciarmy", "192.0.2.1", { date: `2026-03-0${day}` }),
    old: firehol("vxvault", "192.0.2.3", { date: "2026-01-01" }),
  });
  const [today, tomorrow] = [await rowsOf(on(1)), await rowsOf(on(2))];
  expect(today.ip["4:c0000201/032"]).toBe('[{"list":"ciarmy"},{"list":"ipsum","weight":49}]');
  expect(tomorrow.ip).toEqual(today.ip);
  expect(Object.keys(today.meta).filter((key) => today.meta[key] !== tomorrow.meta[key]))
    .toEqual(["about", "list/ciarmy", "list/ipsum"]);
});

test("only the spans that a listed address touches are kept", async () => {
  const { meta } = await rowsOf({
    a: firehol("ciarmy", "192.0.2.1\n203.0.113.0/24"),
    b: "192.0.2.0,192.0.2.9,AU\n192.0.2.10,192.0.2.19,BE\n198.51.100.0,198.51.100.9,CH\n203.0.113.7,203.0.113.7,DK\n",
  });
  expect(Object.entries(meta).filter(([key]) => key.startsWith("country/"))).toEqual([
    ["country/4:c000", '[["4:c0000200","4:c0000209","AU"]]'],
    ["country/4:cb00", '[["4:cb007107","4:cb007107","DK"]]'],
  ]);
});
