import type { Family } from "./family.ts";

/**
 * `9.12(4)13` is `9.12.4.13`, and `17.09.04a` is `17.9.4a`. A letter names a rebuild or a train, as in `15.2(4)M3`,
 * and never a pre-release.
 */
export const cisco: Family = {
  products: /^cisco[^|]*\|/,
  spell: (text) =>
    text.replace(/,? release software.*$|,$/i, "").replace(
      /^(?:amsterdam|bengaluru|cupertino|dublin|everest|fuji|gibraltar)[ -]/i,
      "",
    )
      .replace(/(?<![a-z])([abm])(?=\d)/gi, "$1_"),
};
