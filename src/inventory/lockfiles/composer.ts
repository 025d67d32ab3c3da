import { z } from "zod";
import type { Pin } from "../components.ts";
import { itemsOf, optionalText, parseJsonFile, requireMember } from "../syntax.ts";
import { lockfile, type TextExtractor } from "./format.ts";

const packageSchema = z.object({ name: z.string(), version: optionalText });

export const composerLock = lockfile({
  type: "composer",
  name: /^composer\.lock$/,
  mark:
    /"This file locks the dependencies of your project|"content-hash"\s*:\s*"\w+"\s*,\s*"packages"|"version_normalized"/,
  *pins(text): Generator<Pin> {
    const parsed = parseJsonFile(text);
    // Composer 1's `installed.json` is just the list.
    const document = Array.isArray(parsed) ? { packages: parsed } : parsed;
    requireMember(document, "packages");
    for (const list of ["packages", "packages-dev"]) {
      for (const { name, version } of itemsOf(document, list, packageSchema)) yield [name, version];
    }
  },
});

/** What Composer put into a `vendor` folder. */
export const composerInstalled: TextExtractor = {
  ...composerLock,
  wants: ({ name, path }) => name === "installed.json" && /(?:^|\/)composer\/installed\.json$/.test(path),
};
