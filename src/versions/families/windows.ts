import type { Family } from "./family.ts";

/** `winver` prints `17763.2000` for `10.0.17763.2000`. Each release has a build number, and only the last one grows. */
export const windows: Family = {
  products: /^microsoft\|(?:microsoft )?windows(?: (?:server|rt|\d).*)?$/,
  spell: (text) => text.replace(/^(?:(?:os )?build )?(?=[12]\d{4}(?:\.\d+)?$)/i, "10.0."),
  numbering: (spelled) => /^(?:6\.\d|10\.0)\.\d{4,5}(?!\d)/.exec(spelled)?.[0],
};
