import type { Family } from "./family.ts";

const PRINTED =
  /^(?:netscaler )?(?:ns)?(\d+\.\d)(?:[ -](?:fips|ndcpp))?(?::? build |[ _-]+(?:build_?)?|\.)(\d+\.\d+)(?:[._ -].*)?$/i;
const BRANCH = /^(\d+\.\d)(?:[ -](fips|ndcpp))?$/i;
const RELEASE = /^1\d\.[0-5]$/;

/** NetScaler's `13.1-48.47` is build 48.47 of release 13.1. The appliance prints `NS13.1: Build 48.47.nc`. */
export const citrix: Family = {
  products:
    /^(?:citrix|cloud software|netscaler)[^|]*\|.*(?:netscaler|application delivery controller|\badc\b|gateway)/,
  spell: (text) => text.replace(PRINTED, "$1-$2"),
  // Its records give the release as the start of a range, and only the build as its end.
  mend({ from = "", fixed = "" }): ReturnType<NonNullable<Family["mend"]>> {
    const [, release, certified] = BRANCH.exec(from) ?? [];
    const build = fixed.startsWith(`${release}-`) ? fixed.slice(release!.length + 1) : fixed;
    if (!release || !/^\d+\.\d+$/.test(build) || RELEASE.test(build)) return undefined;
    const fix = `${release}-${build}`;
    if (!certified) return { range: { from: release, fixed: fix } };
    // Certified builds keep their first number, so they are a branch inside the release's.
    const series = parseInt(build);
    return {
      range: { from: `${release}-${series}`, fixed: fix },
      except: { from: fix, through: `${release}.${series}.*` },
    };
  },
};
