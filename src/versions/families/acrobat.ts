import type { Family } from "./family.ts";

/** Acrobat's About box prints `2023.003.20215`, and its installer `23.003.20215`. Records use both. */
export const acrobat: Family = {
  products: /^adobe[^|]*\|(?:adobe )?(?:acrobat|reader)/,
  spell: (text) => text.replace(/^20(?=\d\d\.\d{3}\.\d{5}$)/, ""),
};
