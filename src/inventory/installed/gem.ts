import { purlComponent } from "../components.ts";
import { invalid } from "../errors.ts";
import type { Extracted } from "../extractor.ts";
import type { TextExtractor } from "../lockfiles/mod.ts";

const NAME = /^[ \t]*\w+\.name *= *(?:["']|%q[<{])([\w.-]+)/m;
const VERSION = /^[ \t]*\w+\.version *= *(?:Gem::Version\.new\()?["'](\d[\w.]*)["']/m;

/** RubyGems writes these itself, with plain values. The gemspec in a gem's source is a program, and is left alone. */
export const installedGem: TextExtractor = {
  wants: ({ name, path }) => name.endsWith(".gemspec") && /(?:^|\/)specifications\/(?:default\/)?[^/]+$/.test(path),
  recognisesText: (start) => /^Gem::Specification\.new\b/m.test(start),
  extract(file): Extracted {
    const text = file.text();
    const name = NAME.exec(text)?.[1];
    if (!name) throw invalid("It does not state the gem's name. Install the gem again.");
    return { components: [purlComponent("gem", name, VERSION.exec(text)?.[1])] };
  },
};
