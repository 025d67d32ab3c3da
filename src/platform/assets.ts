/** Files that travel inside the program. None is read before it is asked for. */
import { unzipSync } from "fflate";
import { readAsset } from "./asset_sources.ts";

export interface Icon {
  /** SVG path data on a 24 by 24 canvas. */
  path: string;
  /** The brand's colour as six hex digits, with no `#`. */
  hex: string;
}

let icons: Map<string, Icon> | undefined;

/** Everything under `snapshots/`, by its path from there, with forward slashes. */
export function starterFiles(): Map<string, Uint8Array> {
  return new Map(Object.entries(unzipSync(readAsset("starter.zip"))));
}

/** The web console's files by name: `index.html`, style sheets, images and the bundled `app.js`. */
export function consoleFiles(): Map<string, Uint8Array> {
  return new Map(Object.entries(unzipSync(readAsset("console.zip"))));
}

/** The SVG renderer's WebAssembly, for `initWasm` of `@resvg/resvg-wasm`. */
export function resvgWasm(): Uint8Array {
  return readAsset("resvg.wasm");
}

/** The Simple Icons logo with this slug, if there is one. */
export function simpleIcon(slug: string): Icon | undefined {
  icons ??= new Map(JSON.parse(new TextDecoder().decode(readAsset("icons.json"))));
  return icons.get(slug);
}
