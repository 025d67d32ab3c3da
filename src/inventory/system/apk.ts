import { Buffer } from "node:buffer";
import { invalid } from "../errors.ts";
import type { Extractor, OwnedFile } from "../extractor.ts";
import { paragraphsOf } from "../syntax.ts";
import { SystemRoot } from "./os_release.ts";
import { systemComponent, type SystemPackage } from "./system_package.ts";

const DATABASE = /(?:^|\/)(?:usr\/)?lib\/apk\/db\/installed$/;

export const apk: Extractor = {
  wants: ({ name, path }) => name === "installed" && DATABASE.test(path),
  recognises: (start) => /^(?:C:\S+\n)?P:\S+\nV:/.test(start.toString("latin1")),
  extract(file) {
    const root = new SystemRoot(file, DATABASE);
    const entries = paragraphsOf(file.text());
    // A virtual package, such as `.build-deps`, has no content.
    const packages = entries.map(packageOf).filter(({ name }) => !name.startsWith("."));
    return {
      components: packages.map((each) => systemComponent(each, root.os)),
      os: root.os,
      *ownedFiles() {
        for (const entry of entries) yield* filesOf(entry, root);
      },
    };
  },
};

function field(entry: string, letter: string): string | undefined {
  return new RegExp(`^${letter}:(.*)`, "m").exec(entry)?.[1];
}

function packageOf(entry: string, index: number): SystemPackage {
  const [name, version = "", arch, origin] = [..."PVAo"].map((letter) => field(entry, letter));
  if (!name) throw invalid(`The apk database is damaged: entry ${index + 1} names no package.`);
  return { type: "apk", name, version, qualifiers: { arch, upstream: origin } };
}

/** `F:` opens a folder, `R:` is a file in it, and `Z:Q1` that file's SHA-1. */
function* filesOf(entry: string, root: SystemRoot): Generator<OwnedFile> {
  const owner = field(entry, "P")!;
  let folder = "";
  for (const [, letter, name, sha1] of entry.matchAll(/^([FR]):(.*)(?:\na:.*)?(?:\nZ:Q1(.*))?/gm)) {
    const digest = sha1 ? { algorithm: "sha1", hex: Buffer.from(sha1, "base64").toString("hex") } : undefined;
    if (letter === "F") folder = name ? `${name}/` : "";
    else yield { path: root.path + folder + name, owner, digest };
  }
}
