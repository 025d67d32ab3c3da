import type { FactStore } from "./fact_store.ts";

/** Removals are rare, so a catalogue that lacks more is an excerpt. */
const MOST_REMOVALS = 20;

/** An older copy of KEV must not put back an entry that CISA has since taken out. Returns warnings. */
export function dropFormerKevEntries(facts: FactStore): string[] {
  const [newest] = facts.all("kev_catalogue");
  if (!newest) return [];
  const listed = new Set(newest.data);
  const isGone = ({ id, modified }: { id: string; modified: string }): boolean =>
    modified < newest.modified && !listed.has(id);
  const { length } = [...facts.all("kev")].filter(isGone);
  if (length > MOST_REMOVALS) {
    return [
      `The newest KEV catalogue lacks ${length} entries of an older one. It may be only an excerpt, so they are kept.`,
    ];
  }
  facts.withdraw("kev", "no longer in the catalogue", isGone);
  return [];
}
