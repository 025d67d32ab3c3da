import { z } from "zod";
import type { Pin } from "../components.ts";
import { membersOf, optionalText, parseJsonFile, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";

/** What a built .NET program loads. */
export const dotnetDeps = lockfile({
  type: "nuget",
  name: /\.deps\.json$/,
  mark: /"runtimeTarget"\s*:/,
  *pins(text): Generator<Pin> {
    const document = parseJsonFile(text);
    requireMember(document, "libraries");
    for (const [key, { type }] of membersOf(document, "libraries", z.object({ type: optionalText }))) {
      // A program that carries its runtime lists it under a prefix that NuGet's advisories lack.
      const [name = "", version] = key.replace(/^runtimepack\./, "").split("/");
      if (type !== "project") yield [name, version];
    }
  },
});
