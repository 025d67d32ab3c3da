import type { BinaryPackage } from "../../model/mod.ts";
import type { SourceFormat } from "../format.ts";

/** Alpine's `APKINDEX`, for the origin of each package: secdb names only origins. */
export const apkIndex: SourceFormat = {
  source: {
    id: "alpine-packages",
    title: "Alpine package index",
    licence: "Facts only",
    credit: "Alpine Linux",
    max_age_days: null,
  },
  detect: ({ head }) => /^C:\S+\nP:/.test(head),
  async read(file, sink): Promise<void> {
    for (const stanza of (await file.text()).split("\n\n")) {
      const [name, source] = [/^P:(\S+)/m, /^o:(\S+)/m].map((field) => field.exec(stanza)?.[1]?.toLowerCase());
      if (!name || !source) continue;
      const data: BinaryPackage = { distro: "Alpine", name, source };
      sink.add({
        kind: "binary_package",
        id: `Alpine ${name} ${source}`,
        modified: "",
        cves: [],
        createsRecord: false,
        data,
      });
    }
  },
};
