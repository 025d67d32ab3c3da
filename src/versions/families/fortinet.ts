import type { Family } from "./family.ts";

/**
 * A release has one build, so `v7.0.13,build0566,231024 (GA.M)`, `7.0.13 build0566` and `7.0.13.M` are all 7.0.13. The
 * letter says whether the release is mature or has new features.
 */
export const fortinet: Family = {
  products: /^(?:fortinet[^|]*\||\|forti)/,
  spell: (text) =>
    /^(?:forti\S+ )?v?(\d+\.\d+\.\d+)(?:[ .,_-]*[mf])?(?:[ ,_-]+(?:build|b) ?\d+.*|\.\d{4}|[ -]ga)?$/i.exec(text)
      ?.[1] ?? text,
};
