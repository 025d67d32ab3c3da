import { type Advisory, parseCveId, type Statement } from "../../model/mod.ts";
import { parseRelease, releaseSpace } from "../../naming/mod.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { asObject, asText, type Loose } from "../loose.ts";

const MAX_SUMMARY = 200;

/** Debian's own list of every flaw in every source package, which also says why one is not fixed. */
export const debianTracker: SourceFormat = {
  source: {
    id: "debian-tracker",
    title: "Debian Security Tracker",
    licence: "None stated",
    credit: "The Debian Security Team",
    max_age_days: 30,
  },
  detect: ({ head }) =>
    /^\s*\{\s*"[a-z0-9][\w.+-]*"\s*:\s*\{\s*"(?:CVE|TEMP)-/.test(head) && head.includes('"releases"'),
  async read(file, sink): Promise<void> {
    for (const [product, flaws] of Object.entries(asObject(await file.json()))) {
      if (!isObject(flaws)) sink.unreadable("no list of flaws", product);
      for (const [id, flaw] of Object.entries(asObject(flaws))) readFlaw({ id, product }, asObject(flaw), sink);
    }
  },
};

/** The tracker's `urgency`, which Debian's OSV records copy. */
export function urgencyOf(value: unknown): Pick<Statement, "rating" | "fix_state" | "note"> {
  // Stars mark a rating that was taken from NVD.
  const urgency = asText(value).replace(/\*+$/, "");
  if (urgency === "end-of-life") {
    return { fix_state: urgency, note: "The distribution no longer supports this package" };
  }
  if (urgency === "unimportant") return { rating: urgency, note: "The distribution rates it unimportant" };
  return /^[a-z]+$/.test(urgency) ? { rating: urgency } : {};
}

function isObject(value: unknown): boolean {
  return asObject(value) === value;
}

function readFlaw({ id, product }: { id: string; product: string }, flaw: Loose, sink: Sink): void {
  const cve = parseCveId(id);
  if (!cve && !/^TEMP-[\w-]+$/.test(id)) return sink.unreadable("no usable id", `${product}: ${id}`);
  if (!isObject(flaw.releases)) return sink.unreadable("no releases", `${product}: ${id}`);
  const statements: Statement[] = [];
  for (const [name, entry] of Object.entries(asObject(flaw.releases))) {
    const release = parseRelease(`Debian ${name}`);
    if (!release?.release) sink.unreadable("unknown release", `${id} in ${name}`);
    else {
      const space = releaseSpace(release);
      statements.push({ source: "debian", space, vendor: "", product, ...statusOf(asObject(entry)) });
    }
  }
  if (statements.length === 0) return sink.skip("in no release", id);
  const data: Advisory = { id: cve ?? id, statements };
  if (!cve) data.details = { summary: asText(flaw.description).slice(0, MAX_SUMMARY), cvss: null, severity: "NONE" };
  sink.add({
    kind: "advisory",
    id: `${id} Debian ${product}`,
    modified: "",
    cves: cve ? [cve] : [],
    createsRecord: true,
    data,
  });
}

/** `resolved` describes the archive, and a host may still have an older version. A fix in 0 means "never affected". */
function statusOf({ status, fixed_version, urgency, nodsa, nodsa_reason }: Loose): Partial<Statement> {
  const [fixed, remarks] = [asText(fixed_version), urgencyOf(urgency)];
  if (fixed === "0") return {};
  if (status !== "open" && status !== "resolved") return { unsure: [{}] };
  if (fixed !== "") return { ranges: [{ fixed }], ...remarks };
  if (status === "resolved") return { unsure: [{}] };
  if (nodsa === undefined) return { ranges: [{}], ...remarks };
  const reason = asText(nodsa_reason);
  const fix_state = reason ? `no-dsa (${reason})` : "no-dsa";
  return { ranges: [{}], note: asText(nodsa).slice(0, MAX_SUMMARY) || undefined, ...remarks, fix_state };
}
