import type { Scheme } from "./scheme.ts";
import { keyedScheme, prereleaseKey, releaseKey } from "./sort_key.ts";

const SHAPE = /^v?(\d+(?:\.\d+){0,2})(?:-([0-9a-z.-]+))?(?:\+([0-9a-z.-]+))?$/i;

/** Dart's Pub: Semantic Versioning in which the build counts too. `1.2.3+1` is above `1.2.3` and below `1.2.3+2`. */
export const pub: Scheme<string> = keyedScheme("pub", (text) => {
  const [, release, label, build] = SHAPE.exec(text) ?? [];
  if (release === undefined) return undefined;
  return `${releaseKey(release.split("."))}${prereleaseKey(label)}\0${build ? prereleaseKey(build) : ""}`;
});
