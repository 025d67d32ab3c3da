import { z } from "zod";
import type { Pin } from "../components.ts";
import { member, membersOf, optionalText, parseJsonFile, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";
import { exactVersion, isLocal, unaliased } from "./npm_names.ts";

const FOLDER = "node_modules/";

const packageSchema = z.object({ name: optionalText, version: optionalText, link: z.boolean().nullish() });
const dependencySchema = z.object({ version: optionalText, dependencies: z.unknown().optional() });

export const npmLock = lockfile({
  type: "npm",
  name: /^(?:package-lock|npm-shrinkwrap)\.json$/,
  mark: /"lockfileVersion"\s*:\s*\d+\s*,(?!\s*"(?:workspaces|configVersion)")/,
  pins(text): Iterable<Pin> {
    const document = parseJsonFile(text);
    requireMember(document, "lockfileVersion", "dependencies");
    return member(document, "packages") ? byFolder(document) : nested(document);
  },
});

/** From version 2 on. What lies outside `node_modules` is the project's own. */
function* byFolder(document: unknown): Generator<Pin> {
  for (const [folder, { name, version, link }] of membersOf(document, "packages", packageSchema)) {
    const at = folder.lastIndexOf(FOLDER);
    if (at >= 0 && !link) yield [name || folder.slice(at + FOLDER.length), version];
  }
}

function* nested(parent: unknown): Generator<Pin> {
  for (const [key, dependency] of membersOf(parent, "dependencies", dependencySchema)) {
    const [name, version] = unaliased(key, dependency.version);
    if (!isLocal(version)) yield [name, exactVersion(version)];
    yield* nested(dependency);
  }
}
