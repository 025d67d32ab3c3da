import type { Family } from "./family.ts";

const FIRST_OF_2019 = 10_000;
const FIRST_OF_SUBSCRIPTION = 14_000;

/** SharePoint 2016, 2019 and the Subscription Edition are all 16.0. Each counts up within its own builds. */
export const sharePoint: Family = {
  products: /^microsoft\|(?:microsoft )?sharepoint/,
  numbering(spelled): string | undefined {
    const build = Number(/^16\.0\.(\d{4,5})(?!\d)/.exec(spelled)?.[1]);
    if (Number.isNaN(build)) return undefined;
    return build < FIRST_OF_2019 ? "2016" : build < FIRST_OF_SUBSCRIPTION ? "2019" : "subscription";
  },
};
