/**
 * Makes each asset from the checkout. Code run from source calls this directly. The bundler calls it once, stores the
 * results, and puts `asset_files.ts` in this module's place.
 */
import { Buffer } from "node:buffer";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { zipSync } from "fflate";

const STARTER_DIR = fileURLToPath(new URL("../../snapshots", import.meta.url));
const CONSOLE_DIR = fileURLToPath(new URL("../console/web", import.meta.url));
const require = createRequire(import.meta.url);

const MAKERS = {
  "starter.zip": () => archive(filesUnder(STARTER_DIR)),
  "console.zip": () => archive([...filesUnder(CONSOLE_DIR, /\.(html|css|svg)$/), ...consoleScript()]),
  "resvg.wasm": () => readFileSync(require.resolve("@resvg/resvg-wasm/index_bg.wasm")),
  "icons.json": iconTable,
};

export type AssetName = keyof typeof MAKERS;
export const ASSET_NAMES = Object.keys(MAKERS) as AssetName[];

type NamedFile = [name: string, content: Uint8Array];

export function readAsset(name: AssetName): Uint8Array {
  return MAKERS[name]();
}

function filesUnder(dir: string, wanted = /./): NamedFile[] {
  if (!existsSync(dir)) return [];
  return readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((path) => wanted.test(path) && statSync(join(dir, path)).isFile())
    .sort()
    .map((path) => [path.replaceAll(sep, "/"), readFileSync(join(dir, path))]);
}

function consoleScript(): NamedFile[] {
  const entry = join(CONSOLE_DIR, "main.tsx");
  if (!existsSync(entry)) return [];
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "iife",
    // A mod.ts also leads to modules that need Node. They must resolve, and "sideEffects" in package.json drops them.
    platform: "node",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    write: false,
    logLevel: "silent",
  });
  return outputFiles.map((file) => ["app.js", file.contents]);
}

function archive(files: NamedFile[]): Uint8Array {
  // A fixed date makes the same sources give the same bytes.
  return zipSync(Object.fromEntries(files), { level: 0, mtime: new Date(2000, 0, 1) });
}

function iconTable(): Uint8Array {
  const icons = Object.values<{ slug: string; path: string; hex: string }>(require("simple-icons"));
  return Buffer.from(JSON.stringify(icons.map(({ slug, path, hex }) => [slug, { path, hex }])));
}
