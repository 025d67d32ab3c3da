import type { Family } from "./family.ts";

/** `10.2.9-h1` is hotfix 1 of 10.2.9. It is also written `10.2.9h1`, `10.2.9 H1` and `10.2.9-hotfix1`. */
export const panOs: Family = {
  products: /^palo ?alto[^|]*\|(?:pan ?os|panorama)/,
  spell: (text) => text.replace(/^pan-?os[ -]/i, "").replace(/[ ._-]?(?:hotfix|hf|h)[ ._-]?(\d+)$/i, "-h$1"),
};
