import type { BinaryPackage } from "../../model/mod.ts";
import { releaseInPath, releaseSpace, ubuntuBinaryName } from "../../naming/mod.ts";
import type { SourceFormat } from "../format.ts";

/**
 * Debian's or Ubuntu's `Packages` index, for the source package of each binary one: advisories name only sources. It does
 * not state its release, so one with no code name in its path serves every release of Debian.
 */
export const debianPackages: SourceFormat = {
  source: {
    id: "debian-packages",
    title: "Debian package index",
    licence: "Facts only",
    credit: "The Debian Project",
    max_age_days: null,
  },
  detect: ({ head }) => head.startsWith("Package: ") && /^Version: /m.test(head),
  async read(file, sink): Promise<void> {
    const release = releaseInPath(file.path);
    const distro = release ? releaseSpace(release) : "Debian";
    for (const stanza of (await file.text()).split(/\r?\n\r?\n/)) {
      const name = /^Package: (\S+)/m.exec(stanza)?.[1];
      const [, source = name, sourceVersion] = /^Source: (\S+)(?: \((\S+)\))?/m.exec(stanza) ?? [];
      if (!name || !source) continue;
      const data: BinaryPackage = { distro, name: distro.startsWith("Ubuntu") ? ubuntuBinaryName(name) : name, source };
      // A rebuild adds `+b1` to the source's version, which needs no table to undo.
      const version = /^Version: (\S+)/m.exec(stanza)?.[1]?.replace(/\+b\d+$/, "");
      if (version && sourceVersion && version !== sourceVersion) {
        Object.assign(data, { version, source_version: sourceVersion });
      }
      const id = Object.values(data).join(" ");
      sink.add({ kind: "binary_package", id, modified: "", cves: [], createsRecord: false, data });
    }
  },
};
