import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCpe } from "../../src/naming/mod.ts";

const awkward = fc.string({ unit: fc.constantFrom(":", "\\", "*", "-", "~", "%", "3", "a", "é", "\n") });

test("no text crashes the CPE parser, and a name that it takes has a vendor and a product", () => {
  fc.assert(
    fc.property(fc.constantFrom("cpe:2.3:a:", "cpe:/a:", ""), awkward, (start, rest) => {
      const cpe = parseCpe(start + rest);
      return cpe === undefined || (cpe.vendor !== "" && cpe.product !== "" && cpe.version !== "");
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("any field survives being escaped into a CPE name", () => {
  const field = awkward.filter((text) => text !== "" && text !== "*");
  fc.assert(
    fc.property(field, field, field, (vendor, product, version) => {
      const escaped = [vendor, product, version].map((text) => text.replace(/[^\w]/g, "\\$&"));
      expect(parseCpe(`cpe:2.3:a:${escaped.join(":")}:*:*:*:*:*:*:*`)).toMatchObject({ vendor, product, version });
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("a name is read alike with or without a needless escape", () => {
  const fields = fc.array(fc.constantFrom("*", "*", "-", "", "a", "1.0", "x*"), { minLength: 6, maxLength: 10 });
  fc.assert(
    fc.property(fields, (rest) => {
      expect(parseCpe(`cpe:2.3:a:ac.me:${rest.join(":")}`)).toEqual(parseCpe(`cpe:2.3:a:ac\\.me:${rest.join(":")}`));
    }),
    { seed: 3, numRuns: 3000 },
  );
});
