import { isoTime } from "../../base/mod.ts";
import { webLink } from "../../model/mod.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { asObject, asText, asTexts, type Loose } from "../loose.ts";
import { cvesIn, NAMES_NO_CVE } from "./mentions.ts";
import { ENRICHMENT_SOURCES } from "./sources.ts";

const MODULE_NAME = String.raw`"fullname"\s*:\s*"(?:exploit|auxiliary|post|payload|encoder|nop|evasion)\\?/`;
const ONE_MODULE = new RegExp(String.raw`^\s*\{\s*"\w+"\s*:\s*[^\s{][^]*?${MODULE_NAME}`);
const ALL_MODULES = new RegExp(String.raw`^\s*\{\s*"[^"]+"\s*:\s*\{[^]*?${MODULE_NAME}`);
const REPOSITORY = "https://github.com/rapid7/metasploit-framework/blob/master";

/** Metasploit's `modules_metadata_base.json`: one object that holds every module. */
export const metasploitIndexFormat: SourceFormat = {
  source: ENRICHMENT_SOURCES.metasploit,
  detect: ({ head }) => ALL_MODULES.test(head.slice(0, 4096)),
  async read(file, sink): Promise<void> {
    for (const module of Object.values(asObject(await file.json()))) addModule(asObject(module), sink);
  },
};

/** One module of that index in a file of its own, as mirrors keep it. */
export const metasploitModuleFormat: SourceFormat = {
  source: ENRICHMENT_SOURCES.metasploit,
  oneRecordPerFile: true,
  detect: ({ head }) => ONE_MODULE.test(head.slice(0, 4096)),
  read: async (file, sink) => addModule(asObject(await file.json()), sink),
};

function addModule(module: Loose, sink: Sink): void {
  const name = asText(module.fullname);
  const path = asText(module.path);
  const modified = isoTime(module.mod_time);
  // A link in the references may name a CVE that the module has nothing to do with.
  const cves = cvesIn(asTexts(module.references).filter((reference) => /^CVE/i.test(reference)).join());
  sink.dated(modified);
  if (cves.length === 0) return sink.skip(NAMES_NO_CVE, name);
  if (!/^(exploit|auxiliary|post)\//.test(name) || /^auxiliary\/.*_version$/.test(name)) {
    return sink.skip("it exploits nothing", name);
  }
  const url = /^(\/[\w-][\w.-]*)+$/.test(path) ? webLink(REPOSITORY + path) : undefined;
  if (!url) return sink.skip("no valid module path", name);
  sink.add({
    kind: "exploit",
    id: `metasploit ${name}`,
    modified,
    cves,
    createsRecord: false,
    data: {
      url,
      grade: name.startsWith("exploit/") ? "metasploit-exploit" : "metasploit-auxiliary",
      // Ranks go in hundreds, so the number of CVEs only breaks ties.
      merit: (Number(module.rank) || 0) - cves.length,
    },
  });
}
