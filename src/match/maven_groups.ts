/** A jar need not state its group, so tools and people leave it out or guess it. */
import type { ProductIndex } from "../dataset/mod.ts";
import { isMalwareReport } from "../model/mod.ts";

/** Plugins are named after what they wrap, such as `junit` and `git`. */
const PLUGIN_GROUP = /jenkins|hudson/;

/**
 * The coordinates that advisories have for an artifact whose own group is missing or looks guessed. `likeliest` has more
 * advisories than all the others together.
 */
export function otherCoordinates(index: ProductIndex, name: string): { likeliest?: string; others: string[] } {
  const [artifact = "", own = ""] = name.split(":").reverse();
  // Tools take the artifact's name for a group, or a Java package's from the manifest.
  const isGuess = !own.includes(".") || own === artifact || own.endsWith(`.${artifact}`);
  const groups = index.groupsOf(artifact)
    .filter(([group]) =>
      own.startsWith(`${group}.`) || group.startsWith(`${own}.`) || (isGuess && !isSibling(own, group))
    );
  // Malware copies a real artifact's name under a group of its own.
  const hasFlaws = (group: string): boolean =>
    index.rows(`Maven|${group}:${artifact}`)!.some(([id]) => !isMalwareReport(id));
  const libraries = groups.filter(([group]) => !PLUGIN_GROUP.test(group) && hasFlaws(group));
  const total = libraries.reduce((sum, [, advisories]) => sum + advisories, 0);
  const likeliest = libraries.find(([, advisories]) => advisories > total / 2)?.[0];
  const others = (likeliest ? libraries : groups).map(([group]) => group).filter((group) => group !== likeliest);
  return { likeliest: likeliest && `${likeliest}:${artifact}`, others: others.map((group) => `${group}:${artifact}`) };
}

/** Many a real group ends in its artifact's name, as `org.eclipse.core` does, and is no guess for another vendor's. */
function isSibling(own: string, group: string): boolean {
  const vendorOf = (name: string): string => name.split(".", 2).join(".");
  return /^(?:com|org|net|io)\.[^.]+/.test(own) && vendorOf(own) !== vendorOf(group);
}
