import fc from "fast-check";
import { expect, test } from "vitest";
import { webLink } from "../../src/model/mod.ts";

const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });

test("a link is what the URL parser makes of it, however plain it looks", () => {
  const host = text("a", "1", "0x1", ".", ".com", "-", "xn--", "B");
  const path = text("/", "/", ".", "..", "a", "~", "+", "?", "=", "%2e", " ");
  fc.assert(
    fc.property(host, path, (host, path) => {
      const link = `https://${host}.org/${path}`;
      expect(webLink(link)).toBe(URL.canParse(link) ? new URL(link).href : undefined);
    }),
    { seed: 1, numRuns: 5000 },
  );
});
