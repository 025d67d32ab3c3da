import type { Pin } from "../components.ts";
import { invalid, unreadableLine } from "../errors.ts";
import { linesOf } from "../syntax.ts";
import { lockfile } from "./format.ts";

/** A hyphen starts the platform: `nokogiri (1.13.3-x86_64-linux)`. */
const SPEC = /^ {4}(\S+) \(([^)-]+)(?:-[^)]*)?\)$/;

export const gemfileLock = lockfile({
  type: "gem",
  name: /^(?:Gemfile(?:\.\w+)?\.lock|gems\.locked|.+\.gemfile\.lock)$/,
  mark: /^(?:GEM|GIT|PATH)\r?\n {2}(?:remote|specs):/m,
  *pins(text): Generator<Pin> {
    if (!/^DEPENDENCIES\s*$/m.test(text)) throw invalid('It has no "DEPENDENCIES". Check that the file is whole.');
    let section = "";
    for (const line of linesOf(text)) {
      if (/^\S/.test(line.text)) section = line.text;
      // PATH holds the project's own gems, and deeper lines only say what a gem needs.
      if (!/^(?:GEM|GIT|PLUGIN SOURCE)$/.test(section) || !/^ {4}\S/.test(line.text)) continue;
      const [, name, version] = SPEC.exec(line.text) ?? [];
      if (!name) throw unreadableLine(line, "a gem and its version");
      yield [name, version];
    }
  },
});
