// The built-in catalogue's own paths, names and headers, asked of a loopback server.
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { publicCatalogue } from "../../../src/sources/fetch/mod.ts";
import { buildDataset } from "../../support/dataset.ts";
import { writeFiles } from "../../support/fixtures.ts";
import { run, tempDir } from "../../support/program.ts";
import { csafFile, cvrfFile, lifecycleFile } from "../../support/publishers.ts";
import { webServer } from "../../support/web.ts";

async function cisaRepository() {
  const advisory = csafFile(2, "Acme", ["Pump|<2.0"]);
  advisory.document.publisher.namespace = "https://www.cisa.gov/";
  const archive = pack();
  archive.entry({ name: "CSAF-0123abc/csaf_files/OT/white/2024/icsa-24-001-01.json" }, JSON.stringify(advisory));
  archive.entry({ name: "CSAF-0123abc/csaf_files/OT/white/2024/icsa-24-001-01.json.asc" }, "a signature");
  archive.finalize();
  return gzipSync(await buffer(archive));
}

test("fetch gets every month that Microsoft has published, CISA's advisories and the end-of-life dates", async () => {
  const files = {
    "/cisagov/CSAF/archive/HEAD.tar.gz": await cisaRepository(),
    "/api/v1/products/full": JSON.stringify(lifecycleFile([{ name: "pump", label: "Pump", cycles: ["1|true"] }])),
  };
  const { url } = await webServer((request, response) => {
    const month = /^\/cvrf\/v3\.0\/cvrf\/((?:201[6-9]|202[0-5])-\w{3}|2026-Jan)$/.exec(request.url)?.[1];
    const body = month && request.headers.accept === "application/xml"
      ? cvrfFile(month, { 1: ["Windows Server 2019|5000001|10.0.17763.5"] }, { revised: "2026-01-20" })
      : files[request.url];
    response.writeHead(body ? 200 : 404).end(body);
  });
  const sources = publicCatalogue().sources.filter(({ id }) => ["msrc", "cisa-csaf", "endoflife"].includes(id));
  for (const file of sources.flatMap(({ files }) => files)) file.url = file.url.replace(/^https:\/\/[^/]+/, url);
  const [catalogue, out] = [join(writeFiles({ catalogue: { format: 1, sources } }), "catalogue"), tempDir()];
  const fetched = await run(["snapshot", "fetch", "--catalogue", catalogue, "--out", out], { env: { no_proxy: "*" } });
  expect(fetched.status).toBe(0);

  const { report } = await buildDataset({}, { paths: [out] });
  expect(report.sources.map(({ id, records }) => [id, records])).toEqual([["cisa-csaf", 1], ["endoflife", 1], [
    "msrc",
    118,
  ]]);
  expect(report.warnings).toEqual([]);
}, 60_000);
