import { z } from "zod";
import type { Pin } from "../components.ts";
import { membersOf, optionalText, parseJsonFile, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";

const packageSchema = z.object({ version: optionalText, path: optionalText });

export const pipfileLock = lockfile({
  type: "pypi",
  name: /^Pipfile\.lock$/,
  mark: /"pipfile-spec"\s*:/,
  *pins(text): Generator<Pin> {
    const document = parseJsonFile(text);
    requireMember(document, "_meta", "default");
    // Beside `default` and `develop`, a project may have groups of its own.
    for (const group of Object.keys(document as object).filter((key) => key !== "_meta")) {
      for (const [name, { version, path }] of membersOf(document, group, packageSchema)) {
        if (version || !path) yield [name, /^===?([^*,]+)$/.exec(version)?.[1]];
      }
    }
  },
});
