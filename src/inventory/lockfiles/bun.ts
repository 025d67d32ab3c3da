import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import type { Pin } from "../components.ts";
import { membersOf, parseWith, requireMember } from "../syntax.ts";
import { lockfile } from "./format.ts";
import { exactVersion, isLocal, splitAtName } from "./npm_names.ts";

export const bunLock = lockfile({
  type: "npm",
  name: /^bun\.lock$/,
  mark: /"lockfileVersion"\s*:\s*\d+\s*,\s*"(?:workspaces|configVersion)"/,
  *pins(text): Generator<Pin> {
    const document = parseWith("JSON", text, parseWithTrailingCommas);
    requireMember(document, "lockfileVersion");
    // A key is a path in `node_modules`, and may be an alias.
    for (const [, [descriptor]] of membersOf(document, "packages", z.tuple([z.string()], z.unknown()))) {
      const [name, version] = splitAtName(descriptor);
      if (!isLocal(version)) yield [name, exactVersion(version)];
    }
  },
});

function parseWithTrailingCommas(text: string): unknown {
  const errors: ParseError[] = [];
  const document: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) throw new Error(`${printParseErrorCode(errors[0].error)} at character ${errors[0].offset}`);
  return document;
}
