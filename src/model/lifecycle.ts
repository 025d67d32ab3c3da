/** When products stop getting fixes. */

export interface ReleaseCycle {
  /** Such as `3.12`, `2019` and `11-23h2-e`. */
  name: string;
  /** The day on which it ends, or whether it has ended where no day is known. */
  end: string | boolean;
  /** Its newest version. */
  latest?: string;
}

/** A row of the `lifecycle` table, whose key is the product's name at endoflife.date. */
export interface Lifecycle {
  label: string;
  aliases: string[];
  purls: string[];
  cpes: string[];
  /** The newest first. */
  cycles: ReleaseCycle[];
}

/** The end of the release cycle that something installed belongs to. */
export interface EndOfLife {
  product: string;
  cycle: string;
  date: string | null;
  ended: boolean;
}
