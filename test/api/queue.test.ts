import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { JobQueue } from "../../src/api/queue.ts";

afterEach(() => vi.useRealTimers());

test("a queue runs jobs in order, no more at once than its limit, past those that fail", async () => {
  const queue = new JobQueue(2, "jobs");
  const started: number[] = [];
  let [running, most] = [0, 0];
  await Promise.allSettled([0, 1, 2, 3, 4, 5].map((n) =>
    queue.run(async () => {
      started.push(n);
      most = Math.max(most, ++running);
      await nextTurn();
      running--;
      if (n < 3) throw new Error("failed");
    })
  ));
  expect({ started, most }).toEqual({ started: [0, 1, 2, 3, 4, 5], most: 2 });
});

test("a job that has waited too long is told to retry, and the queue still works", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const queue = new JobQueue(1, "jobs");
  let finish;
  const first = queue.run(() => new Promise((resolve) => finish = resolve));
  const second = queue.run(() => Promise.resolve());
  // On a slow machine the queue first gives other work a turn.
  while (!finish) await nextTurn();
  vi.advanceTimersByTime(10_000);
  await expect(second).rejects.toMatchObject({ reply: { status: 429, headers: { "Retry-After": "2" } } });
  finish();
  await first;
  expect(await queue.run(() => Promise.resolve("ran"))).toBe("ran");
});
