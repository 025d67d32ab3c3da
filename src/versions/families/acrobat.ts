import type { Family } from "./family.ts";

/** Acrobat's About box prints `2023.003.20215`, and its installer `23.003.20215`. Records use both. */
export const acrobat: Family = {
  products: /^adobe[^|]*\|(?:adobe )?(?:acrobat|reader)/,
  spell: (text) => text.replace(/^20(?=\d\d(?:\.\d{3}\.\d{5})?$)/, ""),
  // The reader inside Edge has that browser's versions, and some records file it as Acrobat.
  numbering: (spelled) => /^\d{3}\.0\.\d{4}\./.test(spelled) ? "edge" : undefined,
};
