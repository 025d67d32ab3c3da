/** The names that Red Hat, SUSE and Ubuntu give their update streams, and the releases that those belong to. */
import type { Statement } from "../../model/mod.ts";
import { parseRelease, releaseSpace } from "../../naming/mod.ts";

/** One stream of one release. */
export interface Stream extends Pick<Statement, "space" | "stream"> {
  /** The subscription that its fixes need. */
  needs?: string;
}

/** Ubuntu's FIPS and real-time builds have fixes of their own. */
const UBUNTU = /^Ubuntu:(?:Pro:)?[\d.]+(?::LTS)?$/;
const RED_HAT =
  /^(?:enterprise_linux|rhel_(els)|(?:rhel|enterprise_linux)_(eus|aus|e4s|tus)(?:_long_life)?):(\d+)(\.\d+)?(?::|$)/;
/** SLES has no stream of its own while it is supported: it is filed by module, and later by subscription. */
const SUSE = /^SUSE[: ]Linux (?:Enterprise )?(.*?) ?(\d\d)(?:(?: SP|\.)(\d+))?(?:[ -]\D*)?$/;
const SUSE_MICRO = /^SUSE[: ]Linux (?:Enterprise )?Micro (\d+\.\d+)$/;
const SUSE_EXTENDED = /LTSS|ESPOS|BCL/;
const LAST_PACK_OF_SLES_12 = 5;
const DEBUG_PACKAGE = /-debug(?:info|source)(?:-|$)/;

/** Takes an OSV ecosystem, or SUSE's name for a product. Layered products and other builds give none. */
export function streamsNamed(name: string): Stream[] {
  if (name.startsWith("Red Hat:")) return redHatStreams(name.slice("Red Hat:".length));
  if (name.startsWith("SUSE")) return suseStreams(name);
  const release = name.startsWith("Ubuntu:") && !UBUNTU.test(name) ? undefined : parseRelease(name);
  return release?.release ? [{ space: releaseSpace(release) }] : [];
}

/** Takes what follows the vendor in a stream's CPE name, such as `rhel_eus:9.2::baseos`. */
export function redHatStreams(product: string): Stream[] {
  const [, lifeCycle, extended, major, minor = ""] = RED_HAT.exec(product) ?? [];
  if (major === undefined) return [];
  const space = `Red Hat:${major}`;
  // Extended Life Cycle Support carries on from a release's last update, so it is no stream apart.
  if (lifeCycle) return [{ space, needs: "Extended Life Cycle Support" }];
  const stream = major + minor;
  return [extended ? { space, stream, needs: `an extended update stream of ${stream}` } : { space }];
}

function suseStreams(name: string): Stream[] {
  const micro = SUSE_MICRO.exec(name)?.[1];
  if (micro) return [{ space: `SUSE Micro:${micro}` }];
  const [, product = "", major, pack] = SUSE.exec(name) ?? [];
  if (major === undefined) return [];
  // A module of SLES 12 serves all its service packs.
  const packs = pack === undefined && major === "12" && product.startsWith("Module")
    ? Array.from({ length: LAST_PACK_OF_SLES_12 + 1 }, (_, each) => each)
    : [pack ?? 0];
  const needs = SUSE_EXTENDED.test(name) ? "Long Term Service Pack Support" : undefined;
  return packs.map((each) => ({ space: `SUSE:${major}.${each}`, needs }));
}

/** What a statement takes from its stream. */
export function inStream({ space, stream, needs }: Stream): Pick<Statement, "space" | "stream" | "note"> {
  return { space, stream, note: needs && `The fix needs ${needs}` };
}

/** These hold no code that runs, and are a third of Red Hat's entries. */
export function isDebugPackage(name: string): boolean {
  return DEBUG_PACKAGE.test(name);
}

/** One build is listed again for each repository, product and architecture that has it. */
export function withoutRepeats(statements: Statement[]): Statement[] {
  const distinct = new Map<string, Statement>();
  for (const statement of statements) {
    const key = JSON.stringify({ ...statement, note: undefined });
    const other = distinct.get(key);
    // SUSE's editions for SAP get the builds that all others need a subscription for, so the note is kept.
    if (!other?.note) distinct.set(key, statement);
  }
  return [...distinct.values()];
}
