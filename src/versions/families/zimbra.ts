import type { Family } from "./family.ts";

const BUILD = /^(\d+\.\d+\.\d+)[._]GA[._]\d+.*?(?:[ _]P(?:atch )?(\d+)(?:\.\d+)?)?\.?$/i;

/** Zimbra prints `8.8.15_GA_3869.RHEL7_64 FOSS edition, Patch 8.8.15_P30`, which is patch 30 of 8.8.15. */
export const zimbra: Family = {
  products: /^(?:zimbra|synacor)[^|]*\|/,
  spell: (text) => text.replace(BUILD, (_, release, patch) => patch ? `${release} p${patch}` : release),
};
