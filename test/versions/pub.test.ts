import fc from "fast-check";
import { expect, test } from "vitest";
import { SCHEMES } from "../../src/versions/mod.ts";

const order = (name: "pub" | "semver", a: string, b: string) =>
  SCHEMES[name].compare(SCHEMES[name].parse(a), SCHEMES[name].parse(b));

test("a build counts, above the release and below the next", () => {
  const versions = ["1.2.3-a", "1.2.3-a+1", "1.2.3-a.1", "1.2.3", "1.2.3+1", "1.2.3+2", "1.2.3+10", "1.2.3+b", "1.2.4"];
  expect(versions.toReversed().sort((a, b) => order("pub", a, b))).toEqual(versions);
});

test("without builds the order is that of Semantic Versioning", () => {
  const version = fc.tuple(fc.nat(11), fc.nat(2), fc.constantFrom("", "-a", "-a.1", "-a.b", "-2", "-10"))
    .map(([major, minor, label]) => `${major}.${minor}.0${label}`);
  fc.assert(fc.property(version, version, (a, b) => order("pub", a, b) === order("semver", a, b)), { seed: 1 });
});
