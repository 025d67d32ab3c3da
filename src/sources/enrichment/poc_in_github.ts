import { isoTime } from "../../base/mod.ts";
import { parseCveId, webLink } from "../../model/mod.ts";
import type { SourceFormat } from "../format.ts";
import { asObject, asObjects, asText } from "../loose.ts";
import { ENRICHMENT_SOURCES } from "./sources.ts";

const MIRROR_FORM = /^\s*\{\s*"id"\s*:\s*"CVE-[^"]*"\s*,\s*"repositories"\s*:/;
const BARE_ARRAY = /^\s*\[\s*(\]\s*$|\{[^]*"html_url")/;

function cveOfName(name: string): string | undefined {
  return parseCveId(name.replace(/\.json$/i, ""));
}

/** One CVE's repositories: the bare array, which only its file's name ties to a CVE, or `{id, repositories}`. */
export const pocInGithubFormat: SourceFormat = {
  source: ENRICHMENT_SOURCES["poc-in-github"],
  oneRecordPerFile: true,
  detect: ({ head, name }) => MIRROR_FORM.test(head) || (cveOfName(name) !== undefined && BARE_ARRAY.test(head)),
  async read(file, sink): Promise<void> {
    const json = await file.json();
    const id = Array.isArray(json) ? cveOfName(file.name) : parseCveId(asText(asObject(json).id));
    if (!id) return sink.skip("no valid CVE id", file.path);
    const repositories = asObjects(Array.isArray(json) ? json : asObject(json).repositories);
    const [best] = repositories
      .flatMap(({ html_url, stargazers_count }) => {
        const url = webLink(asText(html_url));
        return url ? [{ url, grade: "github" as const, merit: Number(stargazers_count) || 0 }] : [];
      })
      .sort((a, b) => b.merit - a.merit);
    if (!best) return sink.skip("it has no web link", id);
    const modified = repositories.map(({ updated_at }) => isoTime(updated_at)).sort().at(-1)!;
    sink.add({ kind: "exploit", id: `github ${id}`, modified, cves: [id], createsRecord: false, data: best });
  },
};
