import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { VERSION } from "../../src/platform/self.ts";
import { launch } from "../support/program.ts";
import { copyCheckout, succeed } from "./checkout.ts";

test("a release has both executables, each with its own addon, under signed checksums", async () => {
  const project = copyCheckout();
  const [secret, trusted] = [join(project, "release.key"), join(project, "release.pub")];
  await succeed(["minisign", "-G", "-W", "-s", secret, "-p", trusted]);
  const report = await succeed(["npm", "run", "release", "--", "--key", secret], { cwd: project });

  const cwd = join(project, "dist/release");
  await succeed(["minisign", "-V", "-p", trusted, "-m", "SHA256SUMS"], { cwd });
  const checked = await succeed(["sha256sum", "--check", "SHA256SUMS"], { cwd, env: { LC_ALL: "C" } });
  const files = readdirSync(cwd).filter((file) => !file.startsWith("SHA256SUMS")).sort();
  expect(checked).toBe(files.map((file) => `${file}: OK\n`).join(""));

  for (const cpu of ["x64", "arm64"]) {
    const name = `redoubt-${VERSION}-linux-${cpu}`;
    // The manual states this version: a runtime or an addon that needs more must not slip in.
    expect(report).toContain(`${name}: needs glibc 2.18;`);
    const names = JSON.parse(readFileSync(join(cwd, `${name}.cdx.json`), "utf8")).components.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(["bun", "@oakserver/oak", "preact", "zod"]));
    expect(names.filter((name) => name.startsWith("@libsql/linux"))).toEqual([`@libsql/linux-${cpu}-gnu`]);
    expect(names).not.toContain("vitest");
    const notices = readFileSync(join(cwd, `${name}.notices.txt`), "utf8");
    for (const component of names) expect(notices).toContain(`\n${component} `);
  }
}, 300_000);

test("a build whose smoke test fails leaves no executable, not even the last one", async () => {
  const cwd = copyCheckout();
  mkdirSync(join(cwd, "dist"));
  writeFileSync(join(cwd, "dist/redoubt"), "an earlier build");
  writeFileSync(join(cwd, "src/cli/mod.ts"), "export const runCli = async () => 0;\n");
  const { status, stderr } = await launch(["npm", "run", "build"], { cwd }).finished;
  expect(status).toBe(1);
  expect(stderr).toContain("Smoke test failed");
  expect(readdirSync(join(cwd, "dist"))).toEqual([]);
});
