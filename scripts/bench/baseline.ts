/**
 * The limits that Redoubt is measured against, packed and run exactly as Redoubt is:
 * `oak SIZE` and `bare SIZE` serve constant bytes, and `parse PATH...` only decompresses and parses.
 */
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import process from "node:process";
import { gunzipSync } from "node:zlib";
import { Application, Router } from "@oakserver/oak";
import { oakHandler } from "../../src/api/oak.ts";
import { type Handler, listen } from "../../src/platform/serve.ts";
import { readAtMost, zipMembers } from "../../src/io/mod.ts";
import { listFiles } from "../../src/sources/input/disk.ts";

function constantHandler(mode: string, size: number): Handler {
  const body = new Uint8Array(size).fill(0x20);
  if (mode === "bare") return () => new Response(body, { headers: { "Content-Type": "application/json" } });
  const router = new Router().get("/api/v1/:kind/:id?", ({ response }) => {
    response.headers.set("Content-Type", "application/json");
    response.body = body;
  });
  const handle = oakHandler(new Application({ contextState: "empty" }).use(router.routes()));
  return (request) => handle(request);
}

function parse(name: string, bytes: Buffer): void {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return parse(name.replace(/\.gz$/, ""), gunzipSync(bytes));
  if (name.endsWith(".tar")) {
    for (let at = 0, size; bytes[at]; at += 512 + Math.ceil(size / 512) * 512) {
      size = parseInt(bytes.toString("latin1", at + 124, at + 135), 8);
      parse("", bytes.subarray(at + 512, at + 512 + size));
    }
  } else if (bytes[0] === 0x7b) {
    try {
      JSON.parse(bytes.toString());
    } catch {
      // JSON Lines, which like YAML and CSV is only decompressed.
    }
  }
}

async function parseAll(paths: string[]): Promise<void> {
  for (const { path } of await listFiles(paths)) {
    if (!path.endsWith(".zip")) {
      parse(path, readFileSync(path));
      continue;
    }
    for await (const member of zipMembers(path)) {
      parse("", await readAtMost(await member.content(), member.size, () => new Error(`${member.name} is damaged`)));
    }
  }
}

const [mode = "", ...args] = process.argv.slice(2);
if (mode === "parse") {
  await parseAll(args);
} else {
  const { port } = await listen({ hostname: "127.0.0.1", port: 0 }, constantHandler(mode, Number(args[0])));
  process.stdout.write(`listening on http://127.0.0.1:${port}\n`);
}
