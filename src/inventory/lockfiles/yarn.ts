import { parseSyml } from "@yarnpkg/parsers";
import { z } from "zod";
import type { Pin } from "../components.ts";
import { requireAtMost } from "../limits.ts";
import { membersOf, optionalText, parseWith, parseYaml } from "../syntax.ts";
import { lockfile } from "./format.ts";
import { isLocal, splitAtName, unaliased } from "./npm_names.ts";

/** Its parser takes twenty times as much memory. */
const MAX_LENGTH = 16_000_000;

const entrySchema = z.object({ version: optionalText, resolution: optionalText });

export const yarnLock = lockfile({
  type: "npm",
  name: /^yarn\.lock$/,
  mark: /^# yarn lockfile v1|^"?__metadata"?:/m,
  *pins(text): Generator<Pin> {
    requireAtMost(text.length, MAX_LENGTH, "characters");
    // The library tells Yarn 1's own syntax from YAML by this comment, which people remove. It takes no spaces at a line's end.
    const entries = /^"?__metadata"?:/m.test(text)
      ? parseYaml(text)[0]
      : parseWith("Yarn 1 syntax", text, () =>
        parseSyml(`# yarn lockfile v1\n${text.replace(/(?<![ \t])[ \t]+$/gm, "")}\n`));
    for (const [key, { version, resolution }] of membersOf({ entries }, "entries", entrySchema)) {
      const [name, range] = unaliased(...splitAtName(resolution || key.split(",")[0]!));
      if (key !== "__metadata" && !isLocal(range)) yield [name, version];
    }
  },
});
