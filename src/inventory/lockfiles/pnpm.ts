import { z } from "zod";
import type { Pin } from "../components.ts";
import { member, membersOf, optionalText, parseYaml, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";
import { exactVersion, isLocal, splitAtName } from "./npm_names.ts";

const packageSchema = z.object({ name: optionalText, version: optionalText });

export const pnpmLock = lockfile({
  type: "npm",
  name: /^pnpm-lock\.yaml$/,
  mark: /^lockfileVersion: /m,
  *pins(text): Generator<Pin> {
    const documents = parseYaml(text);
    requireMember(documents[0], "lockfileVersion");
    for (const document of documents) {
      const split = parseFloat(String(member(document, "lockfileVersion"))) < 6 ? splitOldKey : splitKey;
      for (const [key, stated] of membersOf(document, "packages", packageSchema)) {
        const [name, version] = split(key);
        if (!isLocal(key) && !isLocal(version)) yield [stated.name || name, stated.version || exactVersion(version)];
      }
    }
  },
});

/** `/name@1.0.0(peer@2.0.0)`, and from version 9 on without the slash. */
function splitKey(key: string): [string, string] {
  return splitAtName(key.split("(")[0]!.replace(/^\//, ""));
}

/** `/name/1.0.0_peer@2.0.0`, perhaps after a registry's host. */
function splitOldKey(key: string): [string, string] {
  const [, name = key, version = ""] = /^[^/]*\/((?:@[^/]+\/)?[^/]+)\/([^/_(]+)/.exec(key) ?? [];
  return [name, version];
}
