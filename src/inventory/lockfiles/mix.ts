import type { Pin } from "../components.ts";
import { invalid, unreadableLine } from "../errors.ts";
import { linesOf } from "../syntax.ts";
import { lockfile } from "./format.ts";

/** `"key": {:hex, :name, "1.0.0", …` or `"key": {:git, …`. The key may be an alias. */
const ENTRY = /^(?:%\{)?\s*"([^"]+)"(?::| =>)\s*\{:(?:hex,\s*:"?([\w.-]+)"?,\s*"([^"]+)"|\w)/;

export const mixLock = lockfile({
  type: "hex",
  name: /^mix\.lock$/,
  mark: /^\s*%\{\s*"/,
  *pins(text): Generator<Pin> {
    if (!text.trimEnd().endsWith("}")) throw invalid("It ends inside its map. Check that the file is whole.");
    for (const line of linesOf(text)) {
      const [, key, name, version] = ENTRY.exec(line.text) ?? [];
      if (key) yield [name ?? key, version];
      else if (!/^\s*(?:%\{\}?$|\}$|#)/.test(line.text)) throw unreadableLine(line, "a locked package");
    }
  },
});
