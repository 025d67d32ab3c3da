import { z } from "zod";
import type { Pin } from "../components.ts";
import { itemsOf, member, membersOf, optionalText, parseJsonFile, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";

const nodeSchema = z.object({ ref: optionalText, pref: optionalText, path: optionalText });

export const conanLock = lockfile({
  type: "conan",
  name: /^conan\.lock$/,
  mark: /"graph_lock"\s*:|"version"\s*:\s*"0\.\d"\s*,\s*"requires"\s*:\s*\[/,
  *pins(text): Generator<Pin> {
    const document = parseJsonFile(text);
    requireMember(document, "graph_lock", "requires");
    // In Conan 1's graph, the node with a path is the project.
    for (const [, { ref, pref, path }] of membersOf(member(document, "graph_lock"), "nodes", nodeSchema)) {
      if (!path && (ref || pref)) yield pinOf(ref || pref);
    }
    for (const list of ["requires", "build_requires", "python_requires"]) {
      for (const reference of itemsOf(document, list, z.string())) yield pinOf(reference);
    }
  },
});

/** `name/version@user/channel#revision`. */
function pinOf(reference: string): Pin {
  const [name = "", version] = reference.split(/[@#:%]/)[0]!.split("/");
  return [name, version];
}
