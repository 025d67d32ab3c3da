/** Facts about the running program itself. */
import process from "node:process";
import manifest from "../../package.json" with { type: "json" };
import { bun } from "./bun.ts";

export const VERSION: string = manifest.version;

/** The Deno option that lets `collectGarbage` work. */
export const EXPOSE_GC = "--v8-flags=--expose-gc";

/** How Deno runs the bundle. libSQL is native code, which no narrower set of permissions would contain. */
export const DENO_RUN: readonly string[] = [
  "run",
  "--allow-all",
  "--no-config",
  "--node-modules-dir=manual",
  EXPOSE_GC,
];

/** The runtime under this process. Node only ever runs the tests. */
export function runtimeName(): "bun" | "deno" | "node" {
  if (bun) return "bun";
  return "Deno" in globalThis ? "deno" : "node";
}

/** What to spawn to run this same program again with `args`. */
export function selfCommand(args: string[]): { command: string; args: string[] } {
  if (runtimeName() === "node") throw new Error("Cannot start Redoubt again from Node: run it on Deno or as built.");
  if (bun || Deno.build.standalone) return { command: process.execPath, args };
  return { command: Deno.execPath(), args: [...DENO_RUN, Deno.mainModule, ...args] };
}

/** Runs a full collection now, where the runtime offers one. libSQL lets go of a closed file only when collected. */
export function collectGarbage(): void {
  if (bun) bun.gc(true);
  else (globalThis as { gc?: () => void }).gc?.();
}

/** Asks for a collection of the newest garbage, without waiting for it. Only Bun needs asking. */
export function collectYoungGarbage(): void {
  bun?.gc(false);
}

/** Smaller arrays are cheap to collect, and may be slices of a pool. */
const FREE_FROM_BYTES = 8192;

/** Frees all of a large array's buffer now. Left to Bun's collector, feed pages cost twice the time. */
export function freeBytes({ length, buffer }: Uint8Array): void {
  if (bun && length >= FREE_FROM_BYTES) (buffer as ArrayBuffer).transfer(0);
}
