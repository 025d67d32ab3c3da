import { RedoubtError } from "../../base/mod.ts";
import { type Advisory, parseCveId, type Statement } from "../../model/mod.ts";
import { parseRelease, releaseSpace } from "../../naming/mod.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";

/** Alpine's list of the package versions that fix each flaw, one file for each release and repository. */
export const secdb: SourceFormat = {
  source: {
    id: "alpine-secdb",
    title: "Alpine secdb",
    licence: "CC-BY-SA-4.0",
    credit: "Alpine Linux",
    max_age_days: 30,
  },
  detect: ({ head }) =>
    /^\s*\{\s*"(?:apkurl|archs|reponame|urlprefix|distroversion|packages)"/.test(head) &&
    /"(?:distroversion|secfixes)"\s*:/.test(head),
  async read(file, sink): Promise<void> {
    const database = asObject(await file.json());
    const release = parseRelease(`Alpine:${asText(database.distroversion)}`);
    if (!release?.release) {
      throw new RedoubtError("bad_input", `Its "distroversion" names no Alpine release. Use a file of Alpine's own.`);
    }
    for (const { pkg } of asObjects(database.packages)) readPackage(asObject(pkg), releaseSpace(release), sink);
  },
};

function readPackage({ name, secfixes }: Loose, space: string, sink: Sink): void {
  const product = asText(name);
  if (product === "") return sink.unreadable("no package name", space);
  for (const [fixed, entries] of Object.entries(asObject(secfixes))) {
    // A fix in version 0 says that the package was never affected.
    const statement: Statement = { source: "secdb", space, vendor: "", product };
    if (fixed !== "0") statement.ranges = [{ fixed }];
    for (const entry of asTexts(entries)) {
      const ids = flawIds(entry);
      if (ids.length === 0) sink.skip("no advisory id", `${product}: ${entry}`);
      for (const id of ids) {
        const cves = parseCveId(id) ? [id] : [];
        const data: Advisory = { id, statements: [statement] };
        if (cves.length === 0) data.details = { cvss: null, severity: "NONE" };
        const factId = `${id} ${space} ${product} ${fixed}`;
        sink.add({ kind: "advisory", id: factId, modified: "", cves, createsRecord: true, data });
      }
    }
  }
}

/** An entry is typed by hand: `CVE-2022-42321 XSA-418`. Other ids count only where it has no CVE's. */
function flawIds(entry: string): string[] {
  const cves = (entry.match(/CVE[-_]?\d{4}-\d+/gi) ?? []).flatMap((id) =>
    parseCveId(id.replace(/^CVE[-_]?/i, "CVE-")) ?? []
  );
  return cves.length > 0
    ? cves
    : entry.split(/\s+/).filter((word) => /^(?!CVE-)[A-Z][\w.]*-[\w.:-]+$/i.test(word)).slice(0, 1);
}
