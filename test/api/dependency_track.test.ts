/** Dependency-Track's upload API, called as its clients call it. */
import { beforeAll, expect, test } from "vitest";
import { openSite, outcome, type Site } from "../contract/site.ts";
import { FULL } from "../contract/sources.ts";

const SBOM = JSON.stringify({
  bomFormat: "CycloneDX",
  specVersion: "1.6",
  components: [{ type: "application", group: "acme_corp", name: "widget", version: "1.1" }],
});

let site: Site;
const keys = {};
const call = (who, path, init = {}) => site.call(path, null, { ...init, headers: { "X-Api-Key": keys[who] } });
const put = (who, fields) => call(who, "/bom", { method: "PUT", body: JSON.stringify({ bom: btoa(SBOM), ...fields }) });

beforeAll(async () => {
  site = await openSite();
  for (const [name, role] of Object.entries({ ours: "upload", theirs: "upload", admin: "admin" })) {
    keys[name] = (await site.newKey({ role, slots: "unlimited" })).key;
  }
});

test("a pipeline uploads, waits, finds its project and reads its findings", async () => {
  expect((await site.send("/api/version")).body.version).toMatch(/^4\./);
  const { body: { token, projectUuid } } = await put("ours", {
    ...{ projectName: "shop", projectVersion: "1.0", autoCreate: "true", projectTags: [{ name: "ci" }] },
  });
  for (const kind of ["bom", "event"]) {
    expect((await call("ours", `/${kind}/token/${token}`)).body).toEqual({ processing: false });
  }
  expect((await call("ours", "/project/lookup?name=shop&version=1.0")).body)
    .toMatchObject({ uuid: projectUuid, name: "shop", version: "1.0", tags: [{ name: "ci" }] });
  const findings = async (query = "") => (await call("ours", `/finding/project/${projectUuid}${query}`)).body;
  expect((await findings())[0]).toMatchObject({
    component: { name: "widget", version: "1.1" },
    vulnerability: { vulnId: FULL, severity: "CRITICAL", severityRank: 0 },
    analysis: { isSuppressed: false },
  });
  await site.post("/decisions", { id: FULL, package: "widget", status: "not_affected", reason: "Unused." }, keys.admin);
  expect([(await findings()).length, (await findings("?suppressed=true")).at(-1).analysis])
    .toEqual([2, { state: "NOT_AFFECTED", isSuppressed: true }]);
});

test("a form names its project by UUID, and adds to its tags", async () => {
  const body = new FormData();
  body.set("project", (await call("admin", "/project/lookup?name=shop&version=1.0")).body.uuid);
  body.set("projectTags", "web, ci,");
  body.set("bom", new Blob([SBOM.replace(`"1.1"`, `"9"`)]), "bom.json");
  expect(outcome(await call("ours", "/bom", { method: "POST", body }))).toBe("200");
  expect((await site.call("/systems", keys.admin)).body.data)
    .toMatchObject([{ name: "shop@1.0", tags: ["web", "ci"], findings: { open: 0 } }]);
});

test("a key that may only upload sees no system that holds what another sent", async () => {
  const { uuid } = (await call("admin", "/project/lookup?name=shop&version=1.0")).body;
  await site.call("/systems/shop@1.0?part=other", keys.theirs, { method: "PUT", body: SBOM });
  const absent = await call("theirs", "/project/lookup?name=nothing");
  for (const path of ["/project/lookup?name=shop&version=1.0", `/finding/project/${uuid}`]) {
    expect(await call("theirs", path)).toMatchObject({ status: 404, body: absent.body });
  }
});

test.each([
  [{ projectName: "new" }, "404 system_not_found"],
  [{ project: "f90934f5-cb88-47ce-81cb-db06fc67d4b4" }, "404 system_not_found"],
  [{ projectName: "new", bom: "AAAA" }, "422 invalid_inventory"],
  [{ projectName: "a\nb", autoCreate: true }, "422 validation_error"],
  [{ autoCreate: true }, "422 validation_error"],
])("%j is %s, and keeps nothing", async (fields, expected) => {
  expect(outcome(await put("ours", fields))).toBe(expected);
  expect((await site.call("/systems", keys.admin)).body.total).toBe(1);
});

test("a POST that is no form is refused", async () => {
  expect(outcome(await call("ours", "/bom", { method: "POST", body: SBOM }))).toBe("422 validation_error");
});
