import { z } from "zod";
import { purlComponent } from "../components.ts";
import { check } from "../errors.ts";
import type { Extracted } from "../extractor.ts";
import type { TextExtractor } from "../lockfiles/mod.ts";
import { optionalText, parseJsonFile } from "../syntax.ts";

/** Deeper ones are a package's test data, or only say how to load a folder. */
const PATH = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/.][^/]*)\/package\.json$/;

export const installedNpm: TextExtractor = {
  wants: ({ name, path }) => name === "package.json" && PATH.test(path),
  recognisesText: () => false,
  extract(file): Extracted {
    const { name, version } = check(
      z.object({ name: optionalText, version: optionalText }),
      parseJsonFile(file.text()),
      "",
    );
    return { components: [purlComponent("npm", name || PATH.exec(file.path)![1]!, version)] };
  },
};
