import { decodeText } from "../../io/mod.ts";
import { purlComponent } from "../components.ts";
import { invalid } from "../errors.ts";
import type { Extracted } from "../extractor.ts";
import type { TextExtractor } from "../lockfiles/mod.ts";

const NAME = /^(?:METADATA|PKG-INFO)$|\.egg-info$/;
const PATH = /(?:\.dist-info\/METADATA|(?:\.egg-info|EGG-INFO)\/PKG-INFO|\.egg-info)$/;
/** The name and version come first, and a README of any length may follow. */
const START_BYTES = 1 << 16;

export const installedPython: TextExtractor = {
  wants: ({ name, path }) => NAME.test(name) && PATH.test(path),
  recognisesText: (start) => start.startsWith("Metadata-Version:"),
  extract(file): Extracted {
    const text = decodeText(file.read(0, Math.min(file.size, START_BYTES)));
    const [name, version] = [/^Name:(.*)/im, /^Version:(.*)/im].map((field) => field.exec(text)?.[1]?.trim());
    if (!name) throw invalid('It has no "Name". Install the package again.');
    return { components: [purlComponent("pypi", name, version)] };
  },
};
