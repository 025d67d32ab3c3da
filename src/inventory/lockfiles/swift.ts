import { z } from "zod";
import type { Pin } from "../components.ts";
import { itemsOf, member, optionalText, parseJsonFile, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";

const pinSchema = z.object({
  identity: optionalText,
  location: optionalText,
  repositoryURL: optionalText,
  state: z.object({ version: optionalText }),
});

export const packageResolved = lockfile({
  type: "swift",
  name: /^Package\.resolved$/,
  mark: /"pins"\s*:\s*\[/,
  *pins(text): Generator<Pin> {
    const parsed = parseJsonFile(text);
    const document = member(parsed, "object") ?? parsed;
    requireMember(document, "pins");
    for (const { identity, location, repositoryURL, state } of itemsOf(document, "pins", pinSchema)) {
      // Advisories name a package by its repository, as `github.com/apple/swift-nio`.
      const name = (location || repositoryURL).replace(/^(?:[a-z+]+:\/\/)?(?:[^@/]*@)?|(?:\.git)?\/?$/g, "");
      yield [name.replace(":", "/") || identity, state.version];
    }
  },
});
