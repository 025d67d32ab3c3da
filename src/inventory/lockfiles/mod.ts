/** The files in which a project pins, or only names, what it depends on. */
import { bunLock } from "./bun.ts";
import { gemfileLock } from "./bundler.ts";
import { cargoLock } from "./cargo.ts";
import { composerInstalled, composerLock } from "./composer.ts";
import { conanLock } from "./conan.ts";
import { dotnetDeps } from "./dotnet_deps.ts";
import type { TextExtractor } from "./format.ts";
import { goMod } from "./go_mod.ts";
import { gradleLock } from "./gradle.ts";
import { pom } from "./maven.ts";
import { mixLock } from "./mix.ts";
import { npmLock } from "./npm.ts";
import { nugetLock } from "./nuget_lock.ts";
import { packageJson } from "./package_json.ts";
import { packagesConfig } from "./packages_config.ts";
import { pipfileLock } from "./pipenv.ts";
import { pnpmLock } from "./pnpm.ts";
import { pubspecLock } from "./pub.ts";
import { pythonLock } from "./python_locks.ts";
import { requirements } from "./requirements.ts";
import { packageResolved } from "./swift.ts";
import { yarnLock } from "./yarn.ts";

export type { TextExtractor };

/** Those whose text is the easiest to mistake come last. */
export const LOCKFILE_EXTRACTORS: TextExtractor[] = [
  npmLock,
  yarnLock,
  pnpmLock,
  bunLock,
  gemfileLock,
  cargoLock,
  pythonLock,
  pipfileLock,
  composerLock,
  composerInstalled,
  conanLock,
  dotnetDeps,
  nugetLock,
  packagesConfig,
  goMod,
  gradleLock,
  pom,
  mixLock,
  pubspecLock,
  packageResolved,
  packageJson,
  requirements,
];
