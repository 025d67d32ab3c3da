import { isoTime } from "../base/mod.ts";
import type { ReleaseCycle, SourceInfo } from "../model/mod.ts";
import type { SourceFormat } from "./format.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "./loose.ts";

export const END_OF_LIFE: SourceInfo = {
  id: "endoflife",
  title: "End-of-life dates",
  licence: "MIT",
  credit: "endoflife.date contributors",
  // Most dates are known years ahead.
  max_age_days: 180,
};

/** The reply of endoflife.date's `/api/v1/products/full`. */
export const endOfLife: SourceFormat = {
  source: END_OF_LIFE,
  detect: ({ head }) =>
    /^\s*\{\s*"(?:schema_version|generated_at|total|result)"/.test(head) && /"isEol"\s*:/.test(head),
  async read(file, sink): Promise<void> {
    const { generated_at, result } = asObject(await file.json());
    const modified = isoTime(generated_at);
    for (
      const { name, label, aliases, identifiers, releases } of Array.isArray(result)
        ? asObjects(result)
        : [asObject(result)]
    ) {
      const id = asText(name);
      const cycles = asObjects(releases).map(cycleOf).filter((cycle) => cycle.name !== "");
      if (!/^[\w.+-]+$/.test(id) || cycles.length === 0) {
        sink.unreadable("no name or no release", id || asText(label));
        continue;
      }
      const ids = (type: string): string[] =>
        asObjects(identifiers).filter((each) => each.type === type).map((each) => asText(each.id));
      const data = {
        label: asText(label) || id,
        aliases: asTexts(aliases),
        purls: ids("purl"),
        cpes: ids("cpe"),
        cycles,
      };
      sink.add({ kind: "lifecycle", id, modified, cves: [], createsRecord: false, data });
    }
  },
};

/** `isEol` is as of the day of the download, so it counts only where there is no date. */
function cycleOf({ name, eolFrom, isEol, latest }: Loose): ReleaseCycle {
  return {
    name: asText(name),
    end: isoTime(eolFrom).slice(0, 10) || isEol === true,
    latest: asText(asObject(latest).name) || undefined,
  };
}
