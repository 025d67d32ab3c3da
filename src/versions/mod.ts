/** Version schemes: how each ecosystem and distribution writes and orders its versions. */
import { apk } from "./apk.ts";
import { composer } from "./composer.ts";
import { dpkg } from "./dpkg.ts";
import { generic } from "./generic.ts";
import { go } from "./go.ts";
import { maven } from "./maven.ts";
import { nuget } from "./nuget.ts";
import { pep440 } from "./pep440.ts";
import { pub } from "./pub.ts";
import { rpm } from "./rpm.ts";
import { rubygems } from "./rubygems.ts";
import { semver } from "./semver.ts";
import type { Scheme, SchemeName } from "./scheme.ts";

export { parseCached } from "./parse_cached.ts";
export type { Scheme, SchemeName };
export * from "./families/mod.ts";
export { genericOfParts, withCpeUpdate } from "./generic.ts";
export { upstreamVersion } from "./upstream_version.ts";

/** Every scheme by name. A parsed version means something only to the scheme that parsed it. */
export const SCHEMES: Record<SchemeName, Scheme> = {
  semver,
  go,
  pep440,
  maven,
  rubygems,
  nuget,
  composer,
  pub,
  dpkg,
  rpm,
  apk,
  generic,
};
