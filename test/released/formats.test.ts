/** Files that a release wrote, which every later one must open whole. Never write these again: add a folder. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { redoubt } from "../contract/site.ts";
import { start, tempDir } from "../support/program.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const KEY = "released-format-fixture-key";

async function serve(data: string) {
  const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
  async function ask(path: string, body?: unknown) {
    const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
    const response = await fetch(`${server.url}/api/v1${path}`, {
      ...init,
      headers: { authorization: `Bearer ${KEY}` },
    });
    return await response.json();
  }
  return { ask, stop: server.stop };
}

describe.each(readdirSync(HERE).filter((name) => name.startsWith("format-")))("%s", (name) => {
  const file = (base: string) => join(HERE, name, base);
  const answers = JSON.parse(readFileSync(file("answers.json"), "utf8"));

  async function expectSameContent(ask) {
    for (const [path, record] of Object.entries(answers.records)) expect(await ask(path)).toMatchObject(record!);
    expect((await ask("/ip/feed?include_ranges=true")).data.map(({ ip }) => ip)).toEqual(answers.feed);
    expect((await ask("/scan", answers.scan.request)).results.map(({ cve_id }) => cve_id)).toEqual(
      answers.scan.findings,
    );
  }

  test("its snapshot and its delta import, and give the answers that they gave", async () => {
    const data = ["--data", tempDir()];
    await redoubt(["trust", "add", file("signing.pub"), ...data]);
    await redoubt(["snapshot", "import", file("full.zip"), ...data]);
    await redoubt(["snapshot", "import", file("delta.zip"), "--allow-shrink", ...data]);
    await redoubt(["allow", "add", "192.0.2.2", ...data]);
    await redoubt(["key", "create", "--plan", "pro", "--from-stdin", ...data], { input: KEY });
    const { ask, stop } = await serve(data[1]!);
    await expectSameContent(ask);
    await stop();
  });

  test("its data directory keeps its keys, usage, allow list, record of changes and earlier snapshot", async () => {
    const data = tempDir();
    for (const [path, bytes] of Object.entries(unzipSync(readFileSync(file("data.zip"))))) {
      mkdirSync(dirname(join(data, path)), { recursive: true });
      writeFileSync(join(data, path), bytes);
    }
    expect(JSON.parse(await redoubt(["key", "list", "--data", data, "--json"])))
      .toMatchObject([answers.key ?? { name: "frozen", credits: 92, slots_used: 1 }]);
    const { ask, stop } = await serve(data);
    await expectSameContent(ask);
    for (const [path, rows] of Object.entries(answers.site ?? {})) expect((await ask(path)).data).toMatchObject(rows!);
    const { since, ...poll } = answers.poll;
    expect(await ask(`/cve?changed_since=${since}`)).toMatchObject(poll);

    await redoubt(["snapshot", "rollback", "--data", data]);
    const undone = (await ask(`/cve?changed_since=${poll.as_of}`)).data;
    expect(undone).toMatchObject(poll.data.map(({ cve_id }) => ({ cve_id, removed: false })));
    await stop();
  });
});
