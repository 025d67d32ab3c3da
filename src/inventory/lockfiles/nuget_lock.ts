import { z } from "zod";
import type { Pin } from "../components.ts";
import { member, membersOf, optionalText, parseJsonFile, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";

const packageSchema = z.object({ type: optionalText, resolved: optionalText });

export const nugetLock = lockfile({
  type: "nuget",
  name: /^packages\.(?:.+\.)?lock\.json$/,
  mark: /"type"\s*:\s*"(?:Direct|Transitive|CentralTransitive)"\s*,\s*"re(?:quested|solved)"/,
  *pins(text): Generator<Pin> {
    const document = parseJsonFile(text);
    requireMember(document, "dependencies");
    for (const [framework] of membersOf(document, "dependencies", z.unknown())) {
      for (const [name, { type, resolved }] of membersOf(member(document, "dependencies"), framework, packageSchema)) {
        if (type !== "Project") yield [name, resolved];
      }
    }
  },
});
