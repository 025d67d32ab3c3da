import type { Buffer } from "node:buffer";
import { Pacer } from "../../base/mod.ts";
import { invalid } from "../errors.ts";
import type { Extractor, OwnedFile, TargetFile } from "../extractor.ts";
import { startOf } from "../tree/bytes.ts";
import { MAX_PATH_LENGTH } from "../tree/file_tree.ts";
import { berkeleyValues, isBerkeleyHash } from "./berkeley_db.ts";
import { isNdb, ndbBlobs } from "./ndb.ts";
import { SystemRoot } from "./os_release.ts";
import { RpmHeader } from "./rpm_header.ts";
import { isSqlite, sqliteRows } from "./sqlite.ts";
import { systemComponent, type SystemPackage } from "./system_package.ts";

/** The newest kind first. */
const NAMES = ["rpmdb.sqlite", "Packages.db", "Packages"];
const DATABASE = /(?:^|\/)(?:var\/lib|usr\/lib\/sysimage|usr\/share)\/rpm\/[^/]+$/;
const DIGEST_ALGORITHMS: Record<number, string> = { 1: "md5", 2: "sha1", 8: "sha256", 9: "sha384", 10: "sha512" };

export const rpm: Extractor = {
  wants: ({ name, path }) => NAMES.includes(name) && DATABASE.test(path),
  recognises: (start) => isSqlite(start) || isNdb(start) || isBerkeleyHash(start),
  async extract(file) {
    // Converting a database can leave the old one behind, which says what was installed then.
    const newer = NAMES.slice(0, Math.max(0, NAMES.indexOf(file.name)));
    if (newer.some((name) => file.beside(name)?.size)) return { components: [] };

    const root = new SystemRoot(file, DATABASE);
    const [packages, vendors, pacer] = [[] as SystemPackage[], new Map<string, number>(), new Pacer()];
    for (const header of headersOf(file)) {
      const [pkg, vendor] = [packageOf(header), header.text("vendor")];
      // The keys that rpm trusts are kept as packages.
      if (pkg.name !== "gpg-pubkey") packages.push(pkg);
      if (vendor) vendors.set(vendor, (vendors.get(vendor) ?? 0) + 1);
      if (pacer.isDue) await pacer.pause();
    }
    // A package from anyone else is in none of its advisories, so what it bundles must be judged on its own.
    const distribution = [...vendors].sort(([, a], [, b]) => b - a)[0]?.[0];
    return {
      components: packages.map((each) => systemComponent(each, root.os)),
      os: root.os,
      *ownedFiles() {
        for (const header of headersOf(file)) if (header.text("vendor") === distribution) yield* filesOf(header, root);
      },
    };
  },
};

function* headersOf(file: TargetFile): Generator<RpmHeader> {
  for (const blob of blobsOf(file)) yield new RpmHeader(blob);
}

function* blobsOf(file: TargetFile): Generator<Buffer> {
  const start = startOf(file, 512);
  if (isNdb(start)) return yield* ndbBlobs(file);
  if (isBerkeleyHash(start)) return yield* berkeleyValues(file);
  if (!isSqlite(start)) throw invalid("The rpm database is damaged: it is not SQLite, Berkeley DB or NDB.");
  for (const [, blob] of sqliteRows(file, "Packages", file.beside(`${file.name}-wal`))) {
    if (typeof blob !== "object") throw invalid('It is no rpm database: a row of "Packages" has no header.');
    yield blob;
  }
}

function packageOf(header: RpmHeader): SystemPackage {
  const [name, version, release] = [header.text("name"), header.text("version"), header.text("release")];
  if (!name || !version) throw invalid("The rpm database is damaged: a package has no name or version.");
  return {
    type: "rpm",
    name,
    version: release ? `${version}-${release}` : version,
    supplier: header.text("vendor") || undefined,
    qualifiers: {
      arch: header.text("arch"),
      // Stated even when it is 0, since a version without one is taken to have lost it.
      epoch: String(header.numbers("epoch")[0] ?? 0),
      upstream: header.text("sourceRpm"),
      rpmmod: header.text("modularityLabel").split(":", 2).join(":"),
    },
  };
}

function* filesOf(header: RpmHeader, root: SystemRoot): Generator<OwnedFile> {
  const [owner, folders, indexes] = [header.text("name"), header.texts("dirNames"), header.numbers("dirIndexes")];
  const [digests, algorithm] = [header.texts("fileDigests"), DIGEST_ALGORITHMS[header.numbers("digestAlgo")[0] ?? 1]];
  for (const [at, name] of header.texts("baseNames").entries()) {
    const [folder, hex] = [folders[indexes[at]!], digests[at]];
    if (!folder || folder.length > MAX_PATH_LENGTH) continue;
    yield {
      path: root.path + folder.slice(1) + name,
      owner,
      digest: hex && algorithm ? { algorithm, hex } : undefined,
    };
  }
}
