/** One package to its verdicts. It has no wording, no totals and no limits of a request. */
export { aliasesOf, isFoundUnderAlias } from "./aliases.ts";
export { assess, type Assessment, type Judged, verdictOn } from "./assess.ts";
export type { MatchContext } from "./candidate.ts";
export { Lifecycles } from "./lifecycle/mod.ts";
export { systemReleaseOf } from "./matchers/distro_package.ts";
export { updateTo } from "./publishers.ts";
export { ReleaseHints } from "./release.ts";
