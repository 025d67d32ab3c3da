import type { Fact, SiteEntry, VendorFields } from "../../model/mod.ts";
import { mergeEntries } from "./overlay.ts";
import { VENDOR_TABLE } from "./vendor_table.ts";

export interface Profile extends VendorFields {
  /** The same for every spelling of the vendor. */
  key: string;
  /** The spelling of CPE, under which clients look for it. */
  cpeName?: string;
  /** A slug of Simple Icons. */
  icon?: string;
}

const LEGAL_FORM = /[\s_,]+(inc|incorporated|corp|corporation|co|llc|ltd|limited|gmbh|ag|se|ab|s\.a|b\.v)\.?$/;

/** What is left of a name without its letter case, punctuation, legal form and a remark in brackets. */
function spellingKey(name: string): string {
  const bare = name.toLowerCase().replace(/ \([^()]*\)$/, "").replace(LEGAL_FORM, "").replace(LEGAL_FORM, "");
  return bare.replace(/[^\p{L}\p{N}]+/gu, "") || name;
}

/** What is known of each vendor: the built-in table, with the site's profiles over it. */
export class Profiles {
  readonly #byKey = new Map<string, Profile>();
  readonly #bySpelling = new Map<string, Profile>();
  /** Where the site gave each profile that no record has used yet. */
  readonly #unused = new Map<Profile, string>();

  constructor(siteFacts: Iterable<Fact<"site_vendor">>) {
    for (const [name, host, origin_country, icon, ...spellings] of VENDOR_TABLE) {
      const website = `https://${host}/`;
      const profile = { key: spellingKey(name), name, website, origin_country, icon, cpeName: spellings[0] };
      for (const spelling of [name, ...spellings]) this.#byKey.set(spellingKey(spelling), profile);
    }
    const entries = new Map<Profile, SiteEntry<VendorFields>[]>();
    for (const { data } of siteFacts) {
      const profile = this.of(data.vendor);
      entries.set(profile, [...entries.get(profile) ?? [], data]);
      this.#unused.set(profile, `vendor ${JSON.stringify(data.vendor)} (${data.at})`);
    }
    for (const [profile, own] of entries) Object.assign(profile, mergeEntries(own, `the vendor "${profile.key}"`));
    // Two spellings to which the site gives one name are one vendor, with the details of whichever has them.
    for (const profile of entries.keys()) this.#joinSameName(profile);
  }

  /** Every spelling of a vendor gives the same object, which is nearly empty for a vendor with no profile. */
  of(spelling: string): Profile {
    let profile = this.#bySpelling.get(spelling);
    if (profile) return profile;
    const key = spellingKey(spelling);
    profile = this.#byKey.get(key) ?? { key };
    this.#byKey.set(key, profile);
    this.#bySpelling.set(spelling, profile);
    return profile;
  }

  markUsed(profile: Profile): void {
    this.#unused.delete(profile);
  }

  /** The site's profiles that no record took, which are likely misspelt. */
  unused(): string[] {
    return [...this.#unused.values()];
  }

  #joinSameName(profile: Profile): void {
    if (!profile.name) return;
    const sameName = this.of(profile.name);
    Object.assign(profile, { ...sameName, ...profile, key: sameName.key });
    Object.assign(sameName, { ...profile, ...sameName });
  }
}
