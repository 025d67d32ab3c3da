/** Manifests that no extractor reads. Without a lockfile, their project would be left out of a scan unnoticed. */
import type { Listing } from "./listing.ts";
import { isOfProject } from "./lockfiles/format.ts";
import type { TargetFile } from "./tree/target_file.ts";

/** Each with the purl type of its project's dependencies. */
const MANIFESTS: [RegExp, string][] = [
  [/^(?:pyproject\.toml|setup\.py|Pipfile)$/, "pypi"],
  [/^build\.(?:gradle|gradle\.kts|sbt)$/, "maven"],
  [/\.(?:cs|fs|vb)proj$/, "nuget"],
  [/^Cargo\.toml$/, "cargo"],
  [/^Gemfile$/, "gem"],
  [/^composer\.json$/, "composer"],
  [/^conanfile\.(?:txt|py)$/, "conan"],
  [/^mix\.exs$/, "hex"],
  [/^pubspec\.yaml$/, "pub"],
  [/^Package\.swift$/, "swift"],
];

function typeOf(name: string): string | undefined {
  return MANIFESTS.find(([pattern]) => pattern.test(name))?.[1];
}

export function isManifest(file: TargetFile): boolean {
  return typeOf(file.name) !== undefined && isOfProject(file);
}

/** The file's own folder, and then each one above it. */
function foldersOf(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, up) => parts.slice(0, -1 - up).join("/"));
}

/** Those with no package of their kind listed in their folder, above it (a workspace) or below it (what was built). */
export function unlockedAmong(manifests: string[], components: Listing["components"]): string[] {
  if (manifests.length === 0) return [];
  const [listedIn, listedBelow] = [new Set<string>(), new Set<string>()];
  for (const { purl = "", locations: [location = ""] = [] } of components) {
    const type = /^pkg:(\w+)/.exec(purl)?.[1];
    const folders = foldersOf(location).map((folder) => `${type} ${folder}`);
    listedIn.add(folders[0]!);
    for (const folder of folders) listedBelow.add(folder);
  }
  return manifests.filter((path) => {
    const type = typeOf(path.slice(path.lastIndexOf("/") + 1));
    const folders = foldersOf(path).map((folder) => `${type} ${folder}`);
    return !listedBelow.has(folders[0]!) && !folders.some((folder) => listedIn.has(folder));
  });
}
