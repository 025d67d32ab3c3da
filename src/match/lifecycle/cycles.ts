/** Which of a product's release cycles a version belongs to. */
import type { ReleaseCycle } from "../../model/mod.ts";
import { compareNumbers, type InstalledWindows } from "../../naming/mod.ts";

/** The numbers that a text opens with, after any word such as `v` or `go`. */
function numbersOf(text = ""): number[] {
  return /^[a-z]{0,3}[ -]?(\d+(?:\.\d+)*)/i.exec(text.trim())?.[1]?.split(".").map(Number) ?? [];
}

function opensWith(version: number[], start: number[]): boolean {
  return start.length > 0 && start.length <= version.length + 1 &&
    start.every((number, at) => number === (version[at] ?? 0));
}

/** `name` is the product's as installed, which may hold the year that names the cycle. */
export function cycleOf(
  cycles: ReleaseCycle[],
  { name, version }: { name: string; version: string },
): ReleaseCycle | undefined {
  const year = /\b20\d\d\b/.exec(name)?.[0];
  // Java 8 is also 1.8.
  const numbers = numbersOf(/java|jdk|jre/i.test(name) ? version.replace(/^1\.(?=[5-8]\b)/, "") : version);
  const fitting = cycles.filter((cycle) => opensWith(numbers, numbersOf(cycle.name)));
  const longest = Math.max(...fitting.map((cycle) => numbersOf(cycle.name).length));
  const byName = fitting.filter((cycle) => numbersOf(cycle.name).length === longest);
  // Exchange's cycle 2019 has the versions 15.2.
  const byLatest = cycles.filter(({ name, latest }) =>
    !opensWith(numbersOf(latest), numbersOf(name)) && numbers.length > 1 &&
    opensWith(numbers, numbersOf(latest).slice(0, 2))
  );
  // SUSE's 15 SP3 is the cycle 15.3.
  const written = version.trim().toLowerCase().replace(/^(\d\d)[ -]?sp ?(\d)\b.*/, "$1.$2");
  return cycles.find((cycle) => cycle.name === year || cycle.name === written) ??
    nearest(byName, numbers) ?? nearest(byLatest, numbers) ?? beforeAll(cycles, numbers);
}

/** Of cycles that open alike, such as service packs, the first whose versions reach this one. */
function nearest(cycles: ReleaseCycle[], version: number[]): ReleaseCycle | undefined {
  const reach = ({ latest }: ReleaseCycle): number[] => numbersOf(latest).slice(0, 3);
  const sorted = cycles.toSorted((a, b) => compareNumbers(reach(a), reach(b)) || b.name.length - a.name.length);
  return sorted.find((cycle) => compareNumbers(reach(cycle), version.slice(0, 3)) >= 0) ?? sorted.at(-1);
}

/** A version that is older than every listed cycle ended no later than the oldest of them. */
function beforeAll(cycles: ReleaseCycle[], version: number[]): ReleaseCycle | undefined {
  const isNumberedByVersion = cycles.every(({ name, latest }) => opensWith(numbersOf(latest), numbersOf(name)));
  const [oldest] = cycles.toSorted((a, b) => compareNumbers(numbersOf(a.name), numbersOf(b.name)));
  // Placeholders such as 0.0.0 are no old versions, and neither is a version that is too short to tell.
  const start = numbersOf(oldest?.name);
  const isOlder = version.length >= Math.max(2, start.length) && version.some(Boolean) &&
    compareNumbers(version, start) < 0;
  return oldest && isNumberedByVersion && isOlder ? { name: `before ${oldest.name}`, end: oldest.end } : undefined;
}

/** The endings of the cycles' names that fit an edition, the best first. Editions of one build end on different days. */
function editionsOf(name: string): string[] {
  const [isLongTerm, isIot] = [/\blts[bc]\b/i.test(name), /\biot\b/i.test(name)];
  if (isLongTerm) return isIot ? ["iot-lts", "e-lts"] : ["e-lts"];
  const isEnterprise = /\b(?:ent[er]+prise|education)\b/i.test(name) && !/\bpro\b/i.test(name);
  return [isEnterprise ? "e" : "w"];
}

const OLD_CLIENTS: Record<string, string> = { xp: "5", vista: "6" };

/** `cycles` are those of Windows or of Windows Server, as `role` says. */
export function windowsCycleOf(
  cycles: ReleaseCycle[],
  { name, version, role, build }: Omit<InstalledWindows, "version"> & { name: string; version: string },
): ReleaseCycle | undefined {
  const words = `${name} ${version}`.toLowerCase().split(/[ ()]+/).map((word) => OLD_CLIENTS[word] ?? word);
  const releaseOf = (cycle: ReleaseCycle): string[] =>
    cycle.name.replace(/(?:-(?:e|w|iot|lts|s?ac|sp\d))+$/, "").split("-");
  const named = cycles.filter((cycle) => releaseOf(cycle).every((word) => words.includes(word)));
  const built = cycles.filter(({ latest }) => build !== undefined && numbersOf(latest)[2] === build);
  const all = built.length > 0 ? built : named;
  if (role === "server") {
    // Windows Server 2019 calls itself version 1809, which is also a short-lived release with the same build.
    const fitting = all.some((cycle) => named.includes(cycle)) ? all.filter((cycle) => named.includes(cycle)) : all;
    return fitting.find(({ name }) => !name.endsWith("-sac")) ?? fitting[0];
  }
  const ofEdition = editionsOf(name).flatMap((edition) => all.filter((cycle) => cycle.name.endsWith(`-${edition}`)));
  return ofEdition[0] ?? all.find(({ name }) => !/-(?:lts|iot)$/.test(name));
}
