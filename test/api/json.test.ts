import { Buffer } from "node:buffer";
import { setImmediate } from "node:timers";
import { expect, test } from "vitest";
import { parseBody, stringifyInSlices } from "../../src/api/json.ts";

async function turnsDuring(job: () => Promise<unknown>) {
  let [turns, isRunning] = [0, true];
  const count = () => isRunning && setImmediate(() => (turns++, count()));
  count();
  await job();
  isRunning = false;
  return turns;
}

test("a leading byte-order mark is skipped, one in a string is kept, and bytes that are not UTF-8 are refused", () => {
  expect(parseBody(Buffer.from(`\ufeff["é","\ufeffx"]\r\n`))).toEqual(["é", "\ufeffx"]);
  expect(() => parseBody(Buffer.from(`["é"]`, "latin1"))).toThrow("UTF-8");
});

test.each([0, 1, 499, 500, 501, 30_000])("an answer of %i rows is what JSON.stringify gives", async (length) => {
  const answer = {
    count: length,
    rows: Array.from({ length }, (_, n) => ({ n, text: 'é😀"\ud800'.repeat(4) })),
    none: [],
  };
  expect(await new Response(await stringifyInSlices(answer)).text()).toBe(JSON.stringify(answer));
});

test("other work gets turns while a large document is written", async () => {
  expect(await turnsDuring(() => stringifyInSlices({ rows: Array(600_000).fill("x".repeat(100)) }))).toBeGreaterThan(1);
});

test("an answer past the limit is refused, not cut short", async () => {
  const rows = Array(20_000).fill("x".repeat(8000));
  await expect(stringifyInSlices({ rows })).rejects.toMatchObject({
    reply: { status: 422, code: "too_many_findings" },
  });
});
