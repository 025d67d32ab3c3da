import { setImmediate } from "node:timers";
import { afterEach, expect, test, vi } from "vitest";
import { HeldAnswers } from "../../src/api/held_answers.ts";
import { json } from "../../src/api/reply.ts";

afterEach(() => vi.useRealTimers());

const callOf = (id: string, method = "GET") => ({ account: { record: { id } }, request: { method } });
const stringify = (object) => new HeldAnswers().json(object, callOf("a"));

async function turnsDuring(job: () => Promise<unknown>) {
  let [turns, isRunning] = [0, true];
  const count = () => isRunning && setImmediate(() => (turns++, count()));
  count();
  await job();
  isRunning = false;
  return turns;
}

test.each([0, 1, 99, 100, 101, 30_000])("an answer of %i rows is what JSON.stringify gives", async (length) => {
  const answer = {
    count: length,
    rows: Array.from({ length }, (_, n) => ({ n, text: 'é😀"\ud800'.repeat(4) })),
    none: [],
  };
  expect(await new Response((await stringify(answer)).body).text()).toBe(JSON.stringify(answer));
});

test("other work gets turns while a large document is written", async () => {
  expect(await turnsDuring(() => stringify({ rows: Array(600_000).fill("x".repeat(100)) }))).toBeGreaterThan(1);
});

test("an answer past the limit is refused, not cut short", async () => {
  const rows = Array(20_000).fill("x".repeat(8000));
  await expect(stringify({ rows })).rejects.toMatchObject({
    reply: { status: 422, code: "too_many_findings" },
  });
});

test("a large body's memory comes back when it is read, dropped or left unread for 30 s", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const answers = new HeldAnswers();
  const parts = Array(70).fill(new Uint8Array(2 ** 20));
  const hold = (method?: string) => answers.hold(json(parts), callOf("a", method)).body;
  const read = hold();
  expect(hold).toThrow("waiting to be read");
  expect(hold("HEAD")).toBe(null);
  expect((await new Response(read).arrayBuffer()).byteLength).toBe(70 * 2 ** 20);
  await hold().cancel();
  const stalled = hold().getReader();
  vi.advanceTimersByTime(29_000);
  await stalled.read();
  vi.advanceTimersByTime(29_000);
  expect(hold).toThrow("waiting to be read");
  vi.advanceTimersByTime(1000);
  expect(hold).not.toThrow();
  await expect(stalled.read()).rejects.toThrow();
});
