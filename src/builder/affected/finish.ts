/** Writes the `naming` table, which belongs to no one CVE or advisory. */
import { type BinaryPackage, type Coverage, rowKey } from "../../model/mod.ts";
import type { BuildContext } from "../context.ts";
import { BUILT_IN_ALIASES, BUILT_IN_BINARIES } from "./aliases.ts";
import { Links } from "./links.ts";
import type { AffectedNotes } from "./mod.ts";

/** `all` are the notes of every CVE and advisory, and `binaries` the packages that advisories list. */
export function finishAffected(all: AffectedNotes[], binaries: BinaryPackage[], context: BuildContext): void {
  if (!all.some(({ canMatch }) => canMatch)) return;

  const lists = new Lists();
  for (const binary of binaries) lists.addBinary(binary);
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
