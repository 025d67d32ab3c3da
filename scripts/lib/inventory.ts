/** What a release contains that others wrote: as licence notices, and as a CycloneDX bill of materials. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PackageURL } from "packageurl-js";
import { VERSION } from "../../src/platform/self.ts";
import { type Bundle, ROOT } from "./bundle.ts";
import type { Platform } from "./executable.ts";

export interface Package {
  name: string;
  version: string;
  /** An SPDX expression. */
  license: string;
  source?: string;
  /** The text of its licence and notice files. */
  texts: string[];
}

/** These arrive as assets, so the bundler's list of inputs does not show them. */
const ASSET_PACKAGES = ["preact", "simple-icons", "@resvg/resvg-wasm"];

const PREFACE = `Redoubt ${VERSION} contains the software below, each under its own licence.

Three parts are binaries from their makers, with further libraries linked in that this list does not itemise:
- Bun, the runtime, links JavaScriptCore and WebKit (LGPL-2) among others. Its LICENSE.md, in its source repository,
  lists them and tells how to relink. "npm run build" in Redoubt's source packs the program again.
- libSQL's addon links SQLite (public domain) and Rust crates.
- resvg's WebAssembly links Rust crates.`;

/** Every npm package with code or data in the executable, sorted by name. */
export function packagesIn({ metafile }: Bundle, platform: Platform): Package[] {
  const bundled = Object.keys(metafile.inputs).flatMap((path) =>
    /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []
  );
  const installed = [...bundled, ...[...ASSET_PACKAGES, "bun"].map((name) => `node_modules/${name}`)];
  const folders = [...new Set(installed)].map((path) => join(ROOT, path));
  return [...folders, dirname(platform.addon)].map(readPackage).sort((a, b) => a.name.localeCompare(b.name, "en"));
}

function readPackage(folder: string): Package {
  const { name, version, license, repository } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  if (typeof license !== "string") throw new Error(`Cannot release: ${name} states no licence. Replace the package.`);
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice|disclaimer)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return { name, version, license, source: repository?.url ?? repository, texts };
}

export function licenceNotices(packages: Package[]): string {
  const notices = packages.map(({ name, version, license, source, texts }) => {
    const body = texts.join("\n\n") || "The package carries no licence file: see its source.";
    return `${name} ${version} (${license})\n${source ? `Source: ${source}\n` : ""}\n${body}`;
  });
  return [PREFACE, ...notices].join(`\n\n${"-".repeat(80)}\n`) + "\n";
}

/** A CycloneDX 1.6 document for the executable with this SHA-256. */
export function billOfMaterials(packages: Package[], sha256: string): string {
  const components = packages.map(({ name, version, license }) => {
    const [scope, bareName] = name.startsWith("@") ? name.split("/") : [undefined, name];
    const purl = new PackageURL("npm", scope, bareName!, version).toString();
    return { type: "library", "bom-ref": purl, name, version, purl, licenses: [{ expression: license }] };
  });
  const hashes = [{ alg: "SHA-256", content: sha256 }];
  const metadata = { component: { type: "application", name: "redoubt", version: VERSION, hashes } };
  return JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.6", version: 1, metadata, components }, null, 2) +
    "\n";
}
