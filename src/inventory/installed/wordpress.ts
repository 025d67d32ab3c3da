/** WordPress, and the plugins and themes that it finds by the comment at the top of a file. */
import { decodeText } from "../../io/mod.ts";
import type { Component } from "../../model/mod.ts";
import { purlComponent } from "../components.ts";
import type { Extracted, TargetFile } from "../extractor.ts";
import type { TextExtractor } from "../lockfiles/mod.ts";

/** As much as WordPress itself reads. */
const HEADER_BYTES = 8192;
const CORE_VERSION = /^\$wp_version\s*=\s*['"]([^'"]+)/m;
/** A site may rename `wp-content`, and a target may be just that folder. */
const PLUGIN = /(?:^|\/)(?:mu-)?plugins\/(?:[^/]+\/)?[^/]+\.php$/;
const THEME = /(?:^|\/)themes\/[^/]+\/style\.css$/;

export const wordpressCore: TextExtractor = {
  wants: ({ name, path }) => name === "version.php" && /(?:^|\/)wp-includes\/version\.php$/.test(path),
  recognisesText: (start) => CORE_VERSION.test(start),
  extract: (file) => ({ components: [purlComponent("wordpress", "wordpress", CORE_VERSION.exec(file.text())?.[1])] }),
};

export const wordpressPlugin: TextExtractor = {
  wants: ({ name, path }) => name.endsWith(".php") && (PLUGIN.test(path) || name === path),
  recognisesText: (start) => start.startsWith("<?php") && field(start, "Plugin Name") !== undefined,
  extract: (file) => extension(file, "Plugin"),
};

export const wordpressTheme: TextExtractor = {
  wants: ({ name, path }) => name === "style.css" && (THEME.test(path) || name === path),
  recognisesText: (start) => field(start, "Theme Name") !== undefined,
  extract: (file) => extension(file, "Theme"),
};

function extension(file: TargetFile, kind: "Plugin" | "Theme"): Extracted {
  const header = decodeText(file.read(0, Math.min(file.size, HEADER_BYTES)));
  const title = field(header, `${kind} Name`);
  if (!title) return { components: [] };
  const version = field(header, "Version");
  const slug = slugOf(file);
  // With no folder to give the slug, the name is a guess, and must not pass for one that a tool wrote.
  const guessed: Component = { vendor: "wordpress", product: title, version, slug: field(header, "Text Domain") };
  return { components: [slug ? purlComponent(`wordpress-${kind.toLowerCase()}`, slug, version) : guessed] };
}

function slugOf({ name, path }: TargetFile): string | undefined {
  if (!PLUGIN.test(path) && !THEME.test(path)) return undefined;
  const folder = path.split("/").at(-2)!;
  return /^(?:mu-)?plugins$/.test(folder) ? name.replace(/\.php$/, "") : folder;
}

function field(header: string, name: string): string | undefined {
  return new RegExp(String.raw`^(?:<\?php)?[ \t/*#@]*${name}:(.*?)(?:\*/|\?>|$)`, "im").exec(header)?.[1]?.trim();
}
