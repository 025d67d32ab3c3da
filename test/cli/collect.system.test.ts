import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareWithSyft, imageLayers, PEERS_OFFLINE, saveImage } from "../../scripts/bench/image.ts";
import { writeFiles } from "../support/fixtures.ts";
import { launch, program, run, tempDir } from "../support/program.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realSnapshot } from "../support/real_data.ts";
import { schemaFaults } from "../support/schemas.ts";
import { jarOf, ociLayout, tar } from "../support/targets.ts";

async function must(running) {
  const { status, stdout, stderr } = await running;
  expect(status, stderr).toBe(0);
  return stdout;
}

const purlsOf = (text) => JSON.parse(text).components.flatMap(({ purl }) => purl ?? []);

test("of a mixed image it finds 99% of what syft finds, and writes valid CycloneDX", async () => {
  const image = join(tempDir(), "image.tar");
  saveImage(image, imageLayers(tempDir()));
  const [ours, syfts] = await Promise.all([
    must(run(["collect", image])),
    must(
      launch(["syft", "scan", `docker-archive:${image}`, "-q", "-o", "cyclonedx-json"], { env: PEERS_OFFLINE })
        .finished,
    ),
  ]);
  const { total, missed } = compareWithSyft(ours, syfts);
  expect(missed.length, missed.join(" ")).toBeLessThanOrEqual(total / 100);
  for (const type of ["deb", "npm", "pypi", "maven", "golang"]) {
    expect(purlsOf(syfts).filter((purl) => purl.startsWith(`pkg:${type}/`)).length, type).toBeGreaterThan(0);
  }
  expect(schemaFaults("cyclonedx-1.6/bom-1.6.schema.json", JSON.parse(ours))).toEqual([]);
}, 180_000);

test.each(["deno", "executable"])(
  "%s reads zstd layers of several frames, and refuses one cut short",
  async (target) => {
    const files = await tar({ "x.jar": jarOf("x", "1"), "y.jar": jarOf("y", "2") });
    const [first, second] = [files.subarray(0, 1024), files.subarray(1024)].map((input) =>
      execFileSync("zstd", ["-q"], { input })
    );
    const skippable = Buffer.from("502a4d18020000006162", "hex");
    const collect = (...frames) =>
      program(target).run(["collect", writeFiles(ociLayout({ app: [Buffer.concat(frames)] }))]);
    expect(purlsOf(await must(collect(first, skippable, second, skippable)))).toHaveLength(2);
    expect(await collect(first, second.subarray(0, -20))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Layer 1"),
    });
  },
);

test("a Go program built for Windows gives its module and its compiler", async () => {
  const cwd = writeFiles({
    "go.mod": "module example.com/app\n",
    "main.go": "package main\nvar version string\nfunc main() {}\n",
  });
  const env = { GOOS: "windows", CGO_ENABLED: "0", GOPROXY: "off", GOTOOLCHAIN: "local", GOFLAGS: "-buildvcs=false" };
  const go = (...args) => must(launch(["go", ...args], { cwd, env }).finished);
  await go("build", "-ldflags", "-s -w -X main.version=1.2.3");
  const compiler = /go([\d.]+)/.exec(await go("version", "app.exe"))[1];
  expect(purlsOf(await must(run(["collect", join(cwd, "app.exe")]))))
    .toEqual([`pkg:golang/stdlib@${compiler}`, "pkg:golang/example.com/app@v1.2.3"]);
}, 180_000);

test("esbuild, which has no header of build information, still gives its standard library", async () => {
  expect(purlsOf(await must(run(["collect", "node_modules/@esbuild"])))).toContainEqual(
    expect.stringMatching(/^pkg:golang\/stdlib@1\.\d+/),
  );
});

test("--host lists what dpkg says is installed, and the running kernel", async () => {
  const { components } = JSON.parse(await must(run(["collect", "--host"])));
  const installed = execFileSync("dpkg-query", ["-W", "-f", "${db:Status-Status} ${Package}@${Version}\n"]).toString();
  expect(components.map(({ name, version }) => `${name}@${version}`)).toEqual(
    expect.arrayContaining(installed.match(/(?<=^installed ).*/gm)),
  );
  expect(components.filter(({ evidence }) => JSON.stringify(evidence ?? "").includes("/proc/version"))).toHaveLength(1);
}, 180_000);

test.each(["os/debian-12", "os/alpine-3.15", "os/rhel-8.8-bdb-one-package", "lockfiles"])(
  "scanning what was collected from %s gives the findings of scanning it",
  async (name) => {
    const [{ dataDir }, target, out] = [await realSnapshot(), join(DATA, "targets", name), join(tempDir(), "bom.json")];
    await must(run(["collect", target, "--out", out]));
    expect(schemaFaults("cyclonedx-1.6/bom-1.6.schema.json", JSON.parse(readFileSync(out, "utf8")))).toEqual([]);
    const scan = async (path) =>
      JSON.parse(
        await must(run(["scan", path, "--data", dataDir, "--json"])),
        (key, value) => ["bom_refs", "warnings", "file"].includes(key) ? undefined : value,
      );
    expect(await scan(out)).toEqual(await scan(target));
  },
  REAL_DATA_TIMEOUT_MS,
);
