import { expect, test } from "vitest";
import { csvCell } from "../../src/base/mod.ts";

test.each([
  ["192.0.2.0/24", "192.0.2.0/24"],
  ["-2", "'-2"],
  ["Acme;=1+1", "Acme;'=1+1"],
  ["＝1", "'＝1"],
  ['"=1', `"'""=1"`],
  ["a,\r\nb", '"a, b"'],
])("%j is the CSV cell %j", (text, cell) => {
  expect(csvCell(text)).toBe(cell);
});
