import { Buffer } from "node:buffer";
import type { Pin } from "../components.ts";
import { invalid } from "../errors.ts";
import { elementsAt, parseXml } from "../xml.ts";
import { lockfile } from "./format.ts";

/** NuGet's list for projects of the .NET Framework. */
export const packagesConfig = lockfile({
  type: "nuget",
  name: /^packages\.config$/i,
  mark: /<packages>[^]*?<package\s/,
  pins: (text) =>
    elementsAt(parseXml(Buffer.from(text), "packages"), "package").map(({ attributes: { id, version } }): Pin => {
      if (!id) throw invalid('A <package> has no "id". Correct it.');
      return [id, version];
    }),
});
