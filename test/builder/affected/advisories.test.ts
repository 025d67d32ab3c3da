import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildPayload } from "../../../src/builder/payload.ts";
import { Payload } from "../../../src/snapshot/mod.ts";
import { tempDir } from "../../support/program.ts";

test("an advisory with several fixes has them in one row, wherever a batch would end", async () => {
  const dir = tempDir();
  const [secdb, file] = [join(dir, "main.json"), join(dir, "payload.db")];
  // 8,100 facts in threes, so the 8,000th is in the middle of an advisory.
  const ids = Array.from({ length: 2700 }, (_, at) => `XSA-${1000 + at}`);
  const packages = [{ pkg: { name: "xen", secfixes: { "1-r0": ids, "2-r0": ids, "3-r0": ids } } }];
  writeFileSync(secdb, JSON.stringify({ distroversion: "v3.20", packages }));
  await buildPayload(file, { paths: [secdb], workDir: dir });
  using payload = new Payload(file);
  expect(Array.from(payload.rows("affected"), ([, json]) => JSON.parse(json).length)).toEqual(ids.map(() => 3));
});
