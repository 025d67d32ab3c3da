/** Small signed snapshots that follow one another, and a web server for a folder of them. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSnapshot } from "../../src/builder/mod.ts";
import { generateKeyPair } from "../../src/snapshot/mod.ts";
import { nvdCve, nvdFeed, writeFiles } from "./fixtures.ts";
import { tempDir } from "./program.ts";
import { sendFile, webServer } from "./web.ts";

export const KEY = generateKeyPair();

/** Holds as many CVEs as its sequence says, unless given `files`. With `base`, it has a `delta` from that release. */
export async function release(sequence, { base, files, name = "main", key = KEY } = {}) {
  const cves = Array.from({ length: sequence }, (_, index) => nvdCve(`CVE-2024-${1000 + index}`));
  const full = join(tempDir(), `${name}-${sequence}.snapshot.zip`);
  const paths = [writeFiles(files ?? { "nvd.json": nvdFeed(cves) })];
  const options = { paths, workDir: tempDir(), key, name, sequence, base: base?.full, lifetimeMs: 86_400_000 };
  return { full, ...await buildSnapshot(full, options) };
}

/** Serves `dir` under `/feed/`. A function in `faults`, by file name, answers in its place. */
export async function folderServer(dir, identity?) {
  const faults = {};
  const nameOf = (url) => new URL(url, "http://localhost").pathname.replace("/feed/", "");
  const server = await webServer((request, response) => {
    const name = nameOf(request.url);
    const content = existsSync(join(dir, name)) ? readFileSync(join(dir, name)) : undefined;
    if (faults[name]) return faults[name](request, response, content);
    return content ? sendFile(request, response, content) : response.writeHead(404).end();
  }, identity);
  const asked = () => server.seen.map(({ url }) => nameOf(url));
  return {
    ...server,
    faults,
    feed: `${server.url}/feed`,
    downloads: () => asked().filter((name) => name !== "index.json"),
    polls: () => asked().filter((name) => name === "index.json").length,
  };
}
