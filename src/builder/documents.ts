/** Finds the documents that a publisher has issued and the build was not given. */
import { MICROSOFT, rowKey, warningText } from "../model/mod.ts";
import { monthsPublishedBy } from "../sources/mod.ts";
import type { BuildContext } from "./context.ts";

/** `newestDate` is that of the newest source. NVD may have the flaws of a month whose updates are missing. */
export function putMissingDocuments({ facts, rows, warn }: BuildContext, newestDate: string): void {
  const spaces = new Map<string, { published: Set<string>; held: Set<string> }>();
  for (const { data } of facts("documents")) {
    const all = spaces.get(data.space) ?? { published: new Set(), held: new Set() };
    spaces.set(data.space, all);
    for (const id of data.published) all.published.add(id);
    for (const id of data.held) all.held.add(id);
  }
  for (const [space, { published, held }] of spaces) {
    const issued = space === MICROSOFT ? monthsPublishedBy(newestDate) : [...published];
    const missing = issued.filter((id) => !held.has(id)).sort();
    if (missing.length === 0) continue;
    rows.put("naming", rowKey("missing", space), missing);
    warn(
      warningText(
        space === MICROSOFT
          ? { code: "missing_months", months: missing }
          : { code: "missing_advisories", count: missing.length },
      ),
    );
  }
}
