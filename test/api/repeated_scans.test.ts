import { beforeAll, expect, test } from "vitest";
import { openSite, type Site } from "../contract/site.ts";
import { BULK } from "../contract/sources.ts";

let site: Site;
beforeAll(async () => void (site = await openSite()));

const widget = (more = {}) => ({ vendor: "acme_corp", product: "widget", version: "1.1", ...more });
const rows = async (...components) => (await site.scan(components)).body.results;

test("a component that comes again has the names and places of its own request", async () => {
  const plain = await rows(widget());
  expect(plain).toHaveLength(3);
  const each = (more) => plain.map((row) => ({ ...row, ...more }));
  const [a, b] = [{ hosts: ["a"], locations: ['/"x"'] }, { hosts: ["b"] }];
  expect(await rows(widget(a))).toEqual(each(a));
  expect(await rows(widget(a), widget(b), widget(b))).toEqual(each({ ...a, hosts: ["a", "b"] }));
  expect(await rows(widget(a))).toEqual(each(a));
  expect(await rows(widget({ version: "9", ...a }), widget({ hosts: null }))).toEqual(plain);
  expect(await rows(widget({ slug: "mine" }))).toEqual(each({ slug: "mine" }));
  expect(await rows(widget({ version: "1.1.0" }))).toEqual(each({ version: "1.1.0" }));
  expect(await rows(widget())).toEqual(plain);
});

test("a faulty component is refused each time, by its place in that request", async () => {
  const faulty = widget({ version: 1.1 });
  expect((await site.scan([faulty])).body.message).toContain("components[0].version");
  expect((await site.scan([widget(), faulty])).body.message).toContain("components[1].version");
  for (const hosts of ["a", [1], { length: 1, 0: "a" }, false]) {
    const { body } = await site.scan([widget({ hosts: ["a"] }), widget({ hosts })]);
    expect(body.message).toContain("components[1].hosts");
  }
  expect((await site.scan([widget(), null])).body.message).toContain("components[1] must be an object");
});

test("a component whose verdicts were forgotten is judged again", async () => {
  const before = await rows(widget());
  const length = Math.ceil(45_000 / BULK.length);
  const others = Array.from({ length }, (_, n) => ({ vendor: "bulk", product: "thing", version: "1", slug: `${n}` }));
  expect(await rows(...others)).toHaveLength(length * BULK.length);
  expect(await rows(widget())).toEqual(before);
});
