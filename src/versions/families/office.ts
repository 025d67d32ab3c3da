import type { Family } from "./family.ts";

const FIRST_CLICK_TO_RUN = 6000;

/** Each release of Office counts its own builds, and 16 does so three times: for MSI, Click-to-Run and the Mac. */
export const office: Family = {
  products: /^microsoft\|(?:microsoft )?(?:office|word|excel|outlook|powerpoint|publisher|visio)(?: 20\d\d.*)?$/,
  numbering(spelled): string | undefined {
    const [, major, minor, build] = /^(1[2-6])\.(\d+)\.(\d{4,})/.exec(spelled) ?? [];
    if (major !== "16") return major;
    return minor !== "0" ? "mac" : Number(build) < FIRST_CLICK_TO_RUN ? "msi" : "click-to-run";
  },
};
