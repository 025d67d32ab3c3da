/** The real cdxgen, which `.ci/run` puts on PATH, uploads to a server on loopback. */
import { expect, test } from "vitest";
import { openSite } from "../contract/site.ts";
import { asFiles, cve, osvPackage, osvRecord } from "../support/advisories.ts";
import { writeFiles } from "../support/fixtures.ts";
import { launch } from "../support/program.ts";

test("cdxgen uploads a project's SBOM with only the URL and the key changed", async () => {
  const site = await openSite();
  const record = osvRecord("GHSA-left", [osvPackage("npm", "left", "introduced 0, fixed 2.0.0")], {
    aliases: [cve(1)],
  });
  await site.install(asFiles([record]));
  const [upload, read] = [await site.newKey({ role: "upload" }), await site.newKey({ role: "read" })];
  const project = { name: "shop", version: "1.0.0", dependencies: { left: "1.0.0" } };
  const cwd = writeFiles({
    "package.json": project,
    "package-lock.json": { lockfileVersion: 3, packages: { "": project, "node_modules/left": { version: "1.0.0" } } },
  });
  const { status, stdout, stderr } = await launch([
    ...["cdxgen", "--type", "npm", "--no-install-deps", "--no-babel", "--fail-on-error"],
    ...["--server-url", site.server.url, "--api-key", upload.key],
    ...["--project-name", "shop", "--project-version", "1.0.0", "--project-tag", "ci"],
  ], { cwd, env: { CDXGEN_ALLOWED_HOSTS: "127.0.0.1" } }).finished;
  expect(status, stdout + stderr).toBe(0);
  expect((await site.call("/findings?tag=ci", read.key)).body.data)
    .toMatchObject([{ system: "shop@1.0.0", slug: "left", cve_id: cve(1) }]);
}, 120_000);
