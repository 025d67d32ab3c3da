/** The files that an installed package of a language, or of WordPress, keeps about itself. */
import type { TextExtractor } from "../lockfiles/mod.ts";
import { installedGem } from "./gem.ts";
import { installedNpm } from "./npm.ts";
import { installedPython } from "./python.ts";
import { wordpressCore, wordpressPlugin, wordpressTheme } from "./wordpress.ts";

export const INSTALLED_EXTRACTORS: TextExtractor[] = [
  installedNpm,
  installedPython,
  installedGem,
  wordpressCore,
  wordpressPlugin,
  wordpressTheme,
];
