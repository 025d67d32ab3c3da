/** Writes what belongs to no one CVE: advisories with ids of their own, and the `naming` table. */
import { type Advisory, type BinaryPackage, type Coverage, rowKey } from "../../model/mod.ts";
import type { BuildContext } from "../context.ts";
import { BUILT_IN_ALIASES, BUILT_IN_BINARIES } from "./aliases.ts";
import { Links } from "./links.ts";
import { type AffectedNotes, AffectedWriter } from "./mod.ts";

/** `notes` are those of every CVE. */
export function finishAffected(notes: AffectedNotes[], context: BuildContext): void {
  const lists = new Lists();
  const all = [...notes, putAdvisories(new Set(notes.flatMap(({ rejected }) => rejected)), { context, lists })];
  if (!all.some(({ canMatch }) => canMatch)) return;

  for (const { data } of context.facts("binary_package")) lists.addBinary(data);
  for (const binary of BUILT_IN_BINARIES) lists.addBinary(binary);
  for (const alias of [...BUILT_IN_ALIASES, ...Array.from(context.facts("alias"), ({ data }) => data)]) {
    lists.add(rowKey("alias", alias.vendor, alias.product), [alias.to_vendor, alias.to_product]);
  }
  for (const [key, items] of lists.byKey) context.rows.putJson("naming", key, `[${[...items].sort()}]`);

  const links = new Links();
  for (const { learnt } of all) links.absorb(learnt);
  for (const [key, products] of links.rows()) context.rows.put("naming", key, products);

  const spaces = new Map<string, Coverage>();
  for (const [space, { records, errata, malicious }] of all.flatMap(({ coverage }) => coverage)) {
    const sum = spaces.get(space) ?? { records: 0, errata: 0 };
    if (malicious) sum.malicious = (sum.malicious ?? 0) + malicious;
    spaces.set(space, { ...sum, records: sum.records + records, errata: sum.errata + errata });
  }
  for (const [space, coverage] of spaces) context.rows.put("naming", rowKey("coverage", space), coverage);
}

function putAdvisories(
  rejected: Set<string>,
  { context, lists }: { context: BuildContext; lists: Lists },
): AffectedNotes {
  const writer = new AffectedWriter(context.rows);
  // Alpine names one advisory in many facts, which come one after another.
  const parts: Advisory[] = [];
  for (const { data, cves } of context.facts("advisory")) {
    for (const binary of data.binaries ?? []) lists.addBinary(binary);
    const live = cves.filter((id) => !rejected.has(id));
    if (cves.includes(data.id) || (live.length === 0 && cves.length > 0)) continue;
    if (parts[0] && parts[0].id !== data.id) writer.addAdvisory(parts.splice(0));
    for (const statement of live.length > 0 ? data.statements : []) statement.cves = live;
    parts.push(data);
  }
  if (parts[0]) writer.addAdvisory(parts);
  return writer.notes();
}

/** The rows of the `naming` table that are lists, each item as JSON. */
class Lists {
  readonly byKey = new Map<string, Set<string>>();

  add(key: string, item: unknown): void {
    this.byKey.set(key, (this.byKey.get(key) ?? new Set<string>()).add(JSON.stringify(item)));
  }

  addBinary({ distro, name, source, version, source_version }: BinaryPackage): void {
    this.add(rowKey("binary", distro, name), version ? [source, version, source_version] : [source]);
  }
}
