import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { parseBody } from "../../src/api/json.ts";

test("a leading byte-order mark is skipped, one in a string is kept, and bytes that are not UTF-8 are refused", () => {
  expect(parseBody(Buffer.from(`\ufeff["é","\ufeffx"]\r\n`))).toEqual(["é", "\ufeffx"]);
  expect(() => parseBody(Buffer.from(`["é"]`, "latin1"))).toThrow("UTF-8");
});
