import type { Family } from "./family.ts";

/** ColdFusion prints `2021,0,06,330132` for 2021 Update 6. Its records write that, `2021.6` and `2021u6`. */
export const coldFusion: Family = {
  products: /^adobe[^|]*\|(?:adobe )?coldfusion$/,
  spell: (text) => text.replace(/^(20\d\d)(?:\.0\.(\d+)(?:[.-]\d{6})?|\.([1-9]\d*))$/, "$1 update $2$3"),
};
