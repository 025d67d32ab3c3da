import type { Family } from "./family.ts";

/** A release has one build, so the image `BIGIP-15.1.2-0.0.9` and `15.1.2 Build 0.0.9 Final` are both 15.1.2. */
export const f5: Family = {
  products: /^f5[^|]*\|(?:f5 )?big ip/,
  spell: (text) => /^(?:big-?ip[ -])?v?(\d+(?:\.\d+){2,3})(?:-| build )0\.\d+\.\d+(?: .*)?$/i.exec(text)?.[1] ?? text,
};
