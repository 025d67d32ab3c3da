/** Turns the source into one JavaScript file and its assets. Every way of running Redoubt starts from this. */
import { Buffer } from "node:buffer";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Metafile, type Plugin } from "esbuild";
import { ADDON_ASSET } from "../../src/platform/addon.ts";
import { ASSET_NAMES, readAsset } from "../../src/platform/asset_sources.ts";

export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url));

export interface BundleOptions {
  /** The libSQL addon to carry. Without one, the bundle finds libSQL in `node_modules` when it runs. */
  addon?: string;
  entry?: string;
}

export interface Bundle {
  script: string;
  assets: string[];
  metafile: Metafile;
}

/** CommonJS packages inside the bundle still `require` Node's built-in modules. */
const DEFINE_REQUIRE = `import { createRequire as createBundleRequire } from "node:module";
const require = createBundleRequire(import.meta.url);`;

const platformFile = (name: string): string => join(ROOT, "src/platform", name);

const swapModules: Plugin = {
  name: "swap-modules",
  setup(build) {
    build.onResolve({ filter: /\/_dnt\.shims\.js$/ }, () => ({ path: platformFile("oak_globals.ts") }));
    build.onResolve({ filter: /\/asset_sources\.ts$/ }, () => ({ path: platformFile("asset_files.ts") }));
  },
};

/** libSQL picks its addon with a computed `require`, which no bundler can follow. */
const carryAddon: Plugin = {
  name: "carry-addon",
  setup(build) {
    build.onLoad({ filter: /node_modules[\\/]libsql[\\/]index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const loaderEnd = source.indexOf("const {\n  databaseOpen,");
      if (loaderEnd < 0) throw new Error(`Cannot find the addon loader in ${path}: adapt the carry-addon plugin.`);
      const loader = `const requireNative = () => require(${JSON.stringify(platformFile("addon.ts"))}).lazyAddon;`;
      return { contents: `"use strict";\n${loader}\n${source.slice(loaderEnd)}` };
    });
  },
};

/** Writes `redoubt.js` and its assets into `outDir`. */
export async function bundle(outDir: string, { addon, entry = "src/main.ts" }: BundleOptions = {}): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    format: "esm",
    target: "es2023",
    jsx: "automatic",
    jsxImportSource: "preact",
    mainFields: ["module", "main"],
    // The client's main entry would add its network transports.
    alias: { "@libsql/client": "@libsql/client/sqlite3" },
    external: addon ? [] : ["libsql"],
    plugins: addon ? [swapModules, carryAddon] : [swapModules],
    banner: { js: DEFINE_REQUIRE },
    metafile: true,
    write: false,
    logLevel: "silent",
  });
  mkdirSync(outDir, { recursive: true });
  const assets = ASSET_NAMES.map((name) => store(join(outDir, name), readAsset(name)));
  if (addon) assets.push(store(join(outDir, ADDON_ASSET), readFileSync(addon)));
  return { script: store(join(outDir, "redoubt.js"), outputFiles[0]!.contents), assets, metafile };
}

/** Leaves an unchanged file alone, since a running server may be about to start a child from it. */
function store(path: string, content: Uint8Array): string {
  if (!existsSync(path) || Buffer.compare(readFileSync(path), content) !== 0) writeFileSync(path, content);
  return path;
}
