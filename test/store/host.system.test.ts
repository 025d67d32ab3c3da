/** A full disk, and a service user beside root. Both need root. */
import { execFileSync } from "node:child_process";
import { linkSync, lstatSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, onTestFinished, test } from "vitest";
import { asFiles } from "../support/advisories.ts";
import { cve5Record, writeFiles } from "../support/fixtures.ts";
import { commandLine, launch, launchServer, run, tempDir } from "../support/program.ts";
import { makeSnapshot, publicKeyFile } from "../support/snapshots.ts";

const asRoot = test.runIf(process.geteuid?.() === 0);

/** A small tmpfs in a mount namespace of its own, which ends with the test. */
async function smallDisk() {
  const dir = tempDir();
  const script = 'mount -t tmpfs -o size=16m,nr_inodes=200 tmpfs "$0" && echo mounted && exec sleep 600';
  const holder = launch(["unshare", "--mount", "sh", "-c", script, dir]);
  onTestFinished(async () => void await holder.stop("SIGKILL"));
  await expect.poll(holder.output).toContain("mounted");
  const enter = ["nsenter", `--target=${holder.child.pid}`, "--mount"];
  const shell = (script: string) => execFileSync(enter[0], [...enter.slice(1), "sh", "-c", script, dir]).toString();
  const inside = (...args: string[]) => [...enter, ...commandLine([...args, "--data", join(dir, "data")])];
  return {
    dir,
    shell,
    command: (...args: string[]) => launch([...enter, ...commandLine(args)]).finished,
    run: (...args: string[]) => launch(inside(...args)).finished,
    serve: () => launchServer(inside("serve", "--listen", "127.0.0.1:0")),
    /** Fills the disk until only this much is free. */
    leave: (kibibytes: number) =>
      shell(`cat /dev/zero >> "$0/filler" 2> /dev/null; truncate --size=-${kibibytes}K "$0/filler"`),
  };
}

asRoot("on a full disk an import is refused, and a server still starts with a whole snapshot", async () => {
  const disk = await smallDisk();
  const { key } = JSON.parse((await disk.run("init", "--trust", publicKeyFile(), "--json")).stdout);
  await disk.run("snapshot", "import", (await makeSnapshot(1)).file);
  const says = async () => {
    const server = await disk.serve();
    const headers = { authorization: `Bearer ${key}` };
    const record = await (await fetch(`${server.url}/api/v1/cve/CVE-2024-1000`, { headers })).json();
    // A kill leaves the key database's side files in place, as after a real crash.
    await server.stop("SIGKILL");
    return record.description;
  };
  expect(await says()).toBe("v1");

  const { file } = await makeSnapshot(2);
  for (const free of [0, 200]) {
    disk.leave(free);
    const { status, stderr } = await disk.run("snapshot", "import", file);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^Cannot import .*disk.*\n$/)]);
    expect(disk.shell('ls "$0/data/installed" | wc -l').trim()).toBe("1");
  }
  disk.leave(0);
  expect(await says()).toBe("v1");

  disk.shell('rm "$0/filler"');
  expect((await disk.run("snapshot", "import", file)).status).toBe(0);
  // The new snapshot's changes can't be recorded now, so pollers would miss them if it were served.
  disk.shell('rm -f "$0/data/server.json"');
  disk.leave(0);
  expect(await says()).toBe("v1");
  disk.shell('rm "$0/filler"');
  expect(await says()).toBe("v2");
}, 120_000);

asRoot("on a full disk an upload is refused, and what was kept stays", async () => {
  const disk = await smallDisk();
  const { key } = JSON.parse((await disk.run("init", "--trust", publicKeyFile(), "--json")).stdout);
  await disk.run("snapshot", "import", (await makeSnapshot(1)).file);
  let server = await disk.serve();
  const call = (path, init = {}) =>
    fetch(`${server.url}/api/v1${path}`, { ...init, headers: { authorization: `Bearer ${key}` } });
  const upload = async (name, count) => {
    const rows = Array.from({ length: count }, (_, index) => `npm,${name}-${index},1.0.0\n`);
    return (await call(`/systems/${name}`, { method: "PUT", body: `vendor,product,version\n${rows.join("")}` })).status;
  };
  const kept = async () => (await (await call("/systems")).json()).data.map((each) => [each.name, each.components]);
  expect(await upload("old", 3)).toBe(200);

  for (const free of [0, 60]) {
    disk.leave(free);
    expect([await upload("old", 2000), await upload("new", 2000)]).toEqual([507, 507]);
    expect(await kept()).toEqual([["old", 3]]);
  }
  await server.stop("SIGKILL");
  disk.shell('rm "$0/filler"');
  server = await disk.serve();
  expect(await kept()).toEqual([["old", 3]]);
  expect(await upload("new", 2000)).toBe(200);
}, 120_000);

asRoot("a disk that fills part-way through an import leaves no debris", async () => {
  const disk = await smallDisk();
  await disk.run("trust", "add", publicKeyFile());
  await disk.run("snapshot", "import", (await makeSnapshot(1)).file);
  const { file } = await makeSnapshot(2);
  const listing = () => disk.shell('cd "$0/data" && find . | sort && cat state.json');
  const before = listing();
  // The check beforehand counts bytes. Running out of inodes passes it, and fails each new file in turn.
  disk.shell('mkdir "$0/spare"; i=0; while touch "$0/spare/$i" 2> /dev/null; do i=$((i + 1)); done');
  let refusals = 0;
  for (;; refusals++) {
    const { status, stderr } = await disk.run("snapshot", "import", file);
    if (status === 0) break;
    expect(stderr).toMatch(/^Cannot import .*disk is full.*\n$/);
    expect(listing()).toBe(before);
    disk.shell(`rm "$0/spare/${refusals}"`);
  }
  expect(refusals).toBeGreaterThan(6);
}, 120_000);

asRoot("a build that fills the disk at any step says so and leaves nothing, or else holds every record", async () => {
  const [disk, keys] = [await smallDisk(), tempDir()];
  await run(["snapshot", "keygen", "--out", keys]);
  const cna = { descriptions: [{ lang: "en", value: "A flaw. ".repeat(4000) }] };
  const sources = writeFiles(
    asFiles(Array.from({ length: 60 }, (_, at) => cve5Record(`CVE-2024-${1000 + at}`, { cna }))),
  );
  const out = ["--key", join(keys, "signing.key"), "--out", join(disk.dir, "out/"), "--sequence", "1", "--json"];
  const outcomes = new Set();
  for (const [free, jobs] of [100, 1500, 3000, 4500, 12_000].flatMap((free) => [[free, 1], [free, 2]])) {
    disk.leave(free);
    const { status, stdout, stderr } = await disk.command("snapshot", "build", sources, ...out, "--jobs", `${jobs}`);
    outcomes.add(status);
    if (status === 0) expect(JSON.parse(stdout).cves).toBe(60);
    else expect([stderr, disk.shell('ls -A "$0/out"')]).toEqual([expect.stringMatching(/the disk is full.*\n$/), ""]);
    disk.shell('rm -r "$0/out"');
  }
  expect([...outcomes]).toEqual([1, 0]);
}, 120_000);

asRoot("whatever root's commands leave in the service's directory is the service's", async () => {
  const [dataDir, outside] = [join(tempDir(), "data"), tempDir()];
  const must = async (...args: string[]) =>
    expect(await run([...args, "--data", dataDir])).toMatchObject({ status: 0 });
  const notTheService = () =>
    ["", ...readdirSync(dataDir, { recursive: true })].filter((name) => lstatSync(join(dataDir, name)).uid !== 4321);
  await must("init", "--trust", publicKeyFile(), "--owner", "4321");
  expect(notTheService()).toEqual([]);
  for (const sequence of [1, 2]) await must("snapshot", "import", (await makeSnapshot(sequence)).file);
  await must("snapshot", "rollback");
  await must("allow", "add", "192.0.2.7");
  expect(notTheService()).toEqual([]);

  writeFileSync(join(outside, "roots"), "");
  symlinkSync(outside, join(dataDir, "link"));
  linkSync(join(outside, "roots"), join(dataDir, "hard"));
  await must("key", "create", "--plan", "pro");
  expect([outside, join(outside, "roots")].map((path) => lstatSync(path).uid)).toEqual([0, 0]);
});
