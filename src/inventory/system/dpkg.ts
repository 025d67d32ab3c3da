import { invalid } from "../errors.ts";
import type { Extractor, OwnedFile, TargetFile } from "../extractor.ts";
import { paragraphsOf } from "../syntax.ts";
import { SystemRoot } from "./os_release.ts";
import { systemComponent, type SystemPackage } from "./system_package.ts";

/** Images without dpkg, such as distroless ones, keep a file for each package in `status.d`. */
const DATABASE = /(?:^|\/)var\/lib\/dpkg\/status(?:\.d\/[^/]+)?$/;
const FILE_LISTS = /\.(?:md5sums|list)$/;
const REMOVED = /\b(?:not-installed|config-files)$/;
/** A package from anyone else is in no distribution's advisories, so what it bundles must be judged on its own. */
const DISTRIBUTIONS_MAINTAINER = /[@.](?:debian\.(?:org|net)|ubuntu\.com)\b/;

interface Entry extends SystemPackage {
  isRemoved: boolean;
  isDistributions: boolean;
}

export const dpkg: Extractor = {
  wants: ({ path }) => path.includes("dpkg/status") && DATABASE.test(path) && !FILE_LISTS.test(path),
  recognises: (start) => /^Package: \S+\r?\n(?:.+\r?\n)*?Version: /.test(start.toString("latin1")),
  extract(file) {
    const root = new SystemRoot(file, DATABASE);
    const entries = paragraphsOf(file.text()).map(entryOf);
    const installed = entries.filter(({ isRemoved }) => !isRemoved);
    return {
      components: installed.map((entry) => systemComponent(entry, root.os)),
      os: root.os,
      *ownedFiles() {
        for (const entry of installed) if (entry.isDistributions) yield* filesOf(entry, file, root);
      },
    };
  },
};

function entryOf(paragraph: string, index: number): Entry {
  const fields = new Map<string, string>();
  for (const [, key, value] of paragraph.matchAll(/^(Package|Status|Version|Source|Architecture|Maintainer):(.*)/gm)) {
    if (fields.has(key!)) throw damaged(index, `has two ${key} fields`);
    fields.set(key!, value!.trim());
  }
  const [name, version = "", status] = [fields.get("Package"), fields.get("Version"), fields.get("Status")];
  if (!name) throw damaged(index, "names no package");
  const [source = name, sourceVersion] = fields.get("Source")?.split(/[\s()]+/) ?? [];
  return {
    type: "deb",
    name,
    version,
    qualifiers: { arch: fields.get("Architecture"), upstream: sourceVersion ? `${source}@${sourceVersion}` : source },
    isRemoved: REMOVED.test(status ?? ""),
    isDistributions: DISTRIBUTIONS_MAINTAINER.test(fields.get("Maintainer") ?? ""),
  };
}

function* filesOf({ name: owner, qualifiers }: Entry, database: TargetFile, root: SystemRoot): Generator<OwnedFile> {
  const open = (ending: string): TargetFile | undefined =>
    database.beside(`info/${owner}${ending}`) ?? database.beside(`info/${owner}:${qualifiers.arch}${ending}`) ??
      database.beside(`${database.name}${ending}`);
  const list = open(".md5sums") ?? open(".list");
  for (const [, hex, path] of list?.text().matchAll(/^(?:([0-9a-f]{32}) +)?(?:\.?\/)?(.+)/gm) ?? []) {
    yield { path: root.path + path, owner, digest: hex ? { algorithm: "md5", hex } : undefined };
  }
}

function damaged(index: number, fault: string): Error {
  return invalid(`The dpkg database is damaged: entry ${index + 1} ${fault}.`);
}
