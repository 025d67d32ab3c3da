/**
 * The limits that Redoubt is measured against, packed and run exactly as Redoubt is:
 * `oak SIZE` and `bare SIZE` serve constant bytes, and `parse PATH...` only decompresses and parses.
 */
import process from "node:process";
import { Application, Router } from "@oakserver/oak";
import { oakHandler } from "../../src/api/oak.ts";
import { type Handler, listen } from "../../src/platform/serve.ts";
import { parseAll } from "./parse.ts";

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

const [mode = "", ...args] = process.argv.slice(2);
if (mode === "parse") {
  await parseAll(args);
} else {
  const { port } = await listen({ hostname: "127.0.0.1", port: 0 }, constantHandler(mode, Number(args[0])));
  process.stdout.write(`listening on http://127.0.0.1:${port}\n`);
}
