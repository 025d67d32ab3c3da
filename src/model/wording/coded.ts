/** For each code, the function that puts its values into words. */
export type Wording = Record<string, (values: never) => string>;

/** A code of a table, with the values that its words need. */
export type Coded<Table extends Wording> = {
  [Code in keyof Table]: Table[Code] extends (values: infer Values) => string ? { code: Code } & Values : never;
}[keyof Table];

export function wordsFrom<Table extends Wording>(table: Table, coded: Coded<Table>): string {
  return table[(coded as { code: string }).code]!(coded as never);
}

/** The first few of a list. */
export function some(items: (string | number)[], shown = 5): string {
  return items.slice(0, shown).join(", ") + (items.length > shown ? ` and ${items.length - shown} more` : "");
}

/** A vulnerability, as a message lists it. */
export interface NamedFlaw {
  id: string;
  isInKev: boolean;
}

export function someFlaws(flaws: NamedFlaw[], shown = 10): string {
  return some(flaws.map(({ id, isInKev }) => isInKev ? `${id} (KEV)` : id), shown);
}

export interface UndecidedFlaws {
  flaws: NamedFlaw[];
  /** How many flaws the product has in all. */
  total: number;
}

export function undecidedWords({ flaws, total }: UndecidedFlaws): string {
  return `${flaws.length} of its ${total} flaws could not be judged, because their records give no versions that ` +
    `can be compared: ${someFlaws(flaws)}.`;
}
